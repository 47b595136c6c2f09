// An ordinary binary search tree. Only its allocator knows that a device can follow the links.
#pragma once

#include <umem/allocator.hpp>
#include <umem/opencl.hpp>

#include <memory>
#include <utility>

namespace example {

struct node {
    cl_uint key;
    cl_uint value;
    node* left = nullptr;
    node* right = nullptr;
};

/// Use it, and destroy it, only while the host has the heap. It does not balance itself.
class search_tree {
public:
    explicit search_tree(const umem::allocator<node, umem::opencl>& nodes) : nodes_(nodes) {}

    search_tree(const search_tree&) = delete;
    search_tree& operator=(const search_tree&) = delete;

    ~search_tree() {
        while (root_ != nullptr) {
            erase(root_->key);
        }
    }

    [[nodiscard]] const node* root() const { return root_; }

    void insert_or_assign(cl_uint key, cl_uint value) {
        node*& link = link_to(key);
        if (link == nullptr) {
            link = std::construct_at(nodes_.allocate(1), node{key, value});
        } else {
            link->value = value;
        }
    }

    void erase(cl_uint key) {
        node*& link = link_to(key);
        if (link == nullptr) {
            return;
        }
        node* const gone = link;
        link = joined(gone->left, gone->right);
        nodes_.deallocate(gone, 1);
    }

private:
    /// The link that leads to `key`, or the null one where it would go.
    node*& link_to(cl_uint key) {
        node** link = &root_;
        while (*link != nullptr && (*link)->key != key) {
            link = key < (*link)->key ? &(*link)->left : &(*link)->right;
        }
        return *link;
    }

    /// One tree of both, with the least of `higher` at its root.
    static node* joined(node* lower, node* higher) {
        if (higher == nullptr) {
            return lower;
        }
        node** link = &higher;
        while ((*link)->left != nullptr) {
            link = &(*link)->left;
        }
        node* const least = std::exchange(*link, (*link)->right);
        least->left = lower;
        least->right = higher;
        return least;
    }

    umem::allocator<node, umem::opencl> nodes_;
    node* root_ = nullptr;
};

} // namespace example
