// A pointer with its length, whose accesses are checked.
#pragma once

namespace pk {

// As a kernel's parameter, it takes a buffer and gets its length from it. An access out of range
// ends the thread before it touches memory, and the queue's next wait reports it.
template <class Element>
class slice {
 public:
  using element_type = Element;
  using value_type = __remove_cv(Element);

  __host__ __PK_BUILTIN constexpr slice() : data_(nullptr), size_(0) {}
  __host__ __PK_BUILTIN constexpr slice(Element* data, size_t size) : data_(data), size_(size) {}

  template <size_t length>
  __host__ __PK_BUILTIN constexpr slice(Element (&array)[length]) : slice(array, length) {}

  template <class Mutable>
    requires(__is_convertible(Mutable (*)[], Element (*)[]))
  __host__ __PK_BUILTIN constexpr slice(slice<Mutable> other) : slice(other.data(), other.size()) {}

  __host__ __PK_BUILTIN constexpr size_t size() const { return size_; }
  __host__ __PK_BUILTIN constexpr bool empty() const { return size_ == 0; }
  __host__ __PK_BUILTIN constexpr Element* data() const { return data_; }
  __host__ __PK_BUILTIN constexpr Element* begin() const { return data_; }
  __host__ __PK_BUILTIN constexpr Element* end() const { return data_ + size_; }

  // A negative index converts to a huge one, so one comparison checks both ends.
  __PK_BUILTIN Element& operator[](size_t index) const {
    if (__builtin_expect(index >= size_, 0)) __pk_fault(detail::FaultKind::index, "", index, size_, 0);
    return data_[index];
  }

  __PK_BUILTIN Element& unchecked(size_t index) const { return data_[index]; }

  // The elements from `first` up to, but without, `last`.
  __PK_BUILTIN slice subslice(size_t first, size_t last) const {
    if (__builtin_expect(first > last || last > size_, 0)) __pk_fault(detail::FaultKind::range, "", first, last, size_);
    return {data_ + first, last - first};
  }

  __PK_BUILTIN slice subslice(size_t first) const { return subslice(first, size_); }

  // The same memory as whole values of another type, such as float4. What is left over at the end is
  // not part of the view.
  template <class Other>
  __PK_BUILTIN auto as() const {
    using Constant = detail::Choose<__is_const(Element), const Other, Other>;
    using Viewed = detail::Choose<__is_volatile(Element), volatile Constant, Constant>;
    const size_t count = size_ * sizeof(Element) / sizeof(Other);
    if (alignof(Other) > alignof(Element) && count != 0 && reinterpret_cast<uintptr_t>(data_) % alignof(Other) != 0) {
      __pk_fault(detail::FaultKind::trap, "a slice's start is not aligned for the type that it is viewed as", 0, 0, 0);
    }
    return slice<Viewed>(reinterpret_cast<Viewed*>(data_), count);
  }

 private:
  // The kernel ABI fixes this layout.
  Element* data_;
  size_t size_;
};

}  // namespace pk
