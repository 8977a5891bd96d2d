// Hopper's bulk copies, which bring whole slabs to shared memory while one thread directs them.
#pragma once

#include "array/ops/matmul/work.cuh"

namespace pk::array {

PK_INLINE unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

// PTX's mbarrier. A phase ends when its threads have arrived, and so have the bytes that they announced.
class Signal {
 public:
  PK_INLINE void start(unsigned arrivals) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address()), "r"(arrivals) : "memory");
  }
  PK_INLINE void arrive() { asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address()) : "memory"); }
  PK_INLINE void announce(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address()), "r"(bytes) : "memory");
  }

  // Waits for the end of an even or an odd phase. At the start, an odd one has just ended.
  PK_INLINE void wait(unsigned parity) const {
    asm volatile(
        "{ .reg .pred ended; again: mbarrier.try_wait.parity.shared.b64 ended, [%0], %1; @!ended bra again; }" ::"r"(
            address()),
        "r"(parity)
        : "memory");
  }

  PK_INLINE unsigned address() const { return shared_address(this); }

 private:
  uint64_t state_;
};

// Tells the copies where a factor lies. Its format is the GPU's secret.
struct alignas(tensor_map_size) TensorMap {
  unsigned words[tensor_map_size / 4];
};

// One factor's slabs. A slab is made of boxes, whose lines have 128 bytes and are swizzled as wgmma reads them.
template <class Factor, unsigned side>
struct BulkSlabs {
  static constexpr bool along_inner = Factor::along_inner;
  static constexpr unsigned line_length = swizzled_line_size / sizeof(Stored);
  static constexpr unsigned box_lines = along_inner ? side : slab, box_size = box_lines * swizzled_line_size;
  static constexpr unsigned size = side * slab * sizeof(Stored);
  static_assert(slab == line_length);

  // A whole warp writes `map`, by way of `draft` in shared memory. Its third axis goes through memory in steps of 16
  // bytes, and so reaches the start of any matrix of the batch.
  static PK_INLINE void describe(TensorMap* map, TensorMap* draft, const Stored* base,
                                 const MatrixStrides<Count>& strides, unsigned outer_length, unsigned depth) {
    const unsigned place = shared_address(draft);
    draft->words[lane()] = 0;
    __syncwarp();
    if (lane() == 0) {
      const uint64_t pitch = uint64_t(along_inner ? strides.outer : strides.inner) * sizeof(Stored);
#define PK_SET(field, bits, value) "tensormap.replace.tile." field ".shared::cta.b1024.b" #bits " [%0], " value ";"
      // clang-format off
      asm volatile(PK_SET("global_address", 64, "%1")
                   PK_SET("rank", 32, "2")          // three axes
                   PK_SET("elemtype", 32, "1")      // 16 bits
                   PK_SET("swizzle_mode", 32, "3")  // 128 bytes
                   PK_SET("interleave_layout", 32, "0")
                   PK_SET("fill_mode", 32, "0")     // zeros past the edges
                   PK_SET("global_dim", 32, "0, %2")
                   PK_SET("global_dim", 32, "1, %3")
                   PK_SET("global_dim", 32, "2, 0x7fffffff")
                   PK_SET("global_stride", 64, "0, %4")
                   PK_SET("global_stride", 64, "1, 16")
                   PK_SET("box_dim", 32, "0, %5")
                   PK_SET("box_dim", 32, "1, %6")
                   PK_SET("box_dim", 32, "2, 1")
                   PK_SET("element_stride", 32, "0, 1")
                   PK_SET("element_stride", 32, "1, 1")
                   PK_SET("element_stride", 32, "2, 1")
                   :: "r"(place), "l"(base), "r"(along_inner ? depth : outer_length),
                      "r"(along_inner ? outer_length : depth), "l"(pitch), "n"(line_length), "n"(box_lines)
                   : "memory");
      // clang-format on
#undef PK_SET
    }
    __syncwarp();
    asm volatile(
        "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;" ::"l"(
            map),
        "r"(place)
        : "memory");
    // ptxas does not wait for this fence unless a wait for copies follows.
    asm volatile(
        "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;"
        "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::"l"(map)
        : "memory");
  }

  // Starts a slab of the matrix that lies `offset` elements into the factor. `arrival` counts its bytes.
  static PK_INLINE void start(void* slab_place, const Signal& arrival, const TensorMap* map, Index offset,
                              unsigned outer, unsigned inner) {
#pragma unroll
    for (unsigned box = 0; box < size / box_size; ++box) {
      asm volatile(
          "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], [%5];"
          :
          : "r"(shared_address(slab_place) + box * box_size), "l"(map),
            "r"(along_inner ? inner : outer + box * line_length), "r"(along_inner ? outer : inner),
            "r"(unsigned(offset / Index(16 / sizeof(Stored)))), "r"(arrival.address())
          : "memory");
    }
  }

  // wgmma's descriptor of a slab from `outer`, a multiple of 64, and `inner` on.
  static PK_INLINE uint64_t descriptor(const void* slab_place, unsigned outer, unsigned inner) {
    constexpr uint64_t between_boxes = along_inner ? 16 : box_size, between_eight_lines = 8 * swizzled_line_size;
    constexpr uint64_t swizzled = 1;
    const unsigned offset = outer * swizzled_line_size + inner * (along_inner ? sizeof(Stored) : swizzled_line_size);
    const unsigned low = shared_address(slab_place) / 16 + offset / 16 + (between_boxes / 16 << 16);
    return swizzled << 62 | between_eight_lines / 16 << 32 | low;
  }
};

}  // namespace pk::array
