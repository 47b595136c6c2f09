<!-- A class's description, which states its thread safety and failure, goes before its members. -->
<doxygenlayout version="1.0">
  <class>
    <includes visible="yes"/>
    <detaileddescription title="Description"/>
    <memberdecl>
      <nestedclasses title=""/>
      <publictypes title=""/>
      <publicmethods title=""/>
      <publicstaticmethods title=""/>
      <publicattributes title=""/>
      <publicstaticattributes title=""/>
    </memberdecl>
    <memberdef>
      <typedefs title=""/>
      <enums title=""/>
      <constructors title=""/>
      <functions title=""/>
      <variables title=""/>
    </memberdef>
  </class>
</doxygenlayout>
