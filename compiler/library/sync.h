// The points at which a thread waits for others, on targets that schedule threads themselves.
// The libraries and the compiler's passes both include this file.
#pragma once

namespace pk::compiler {

// The first argument of __pk_suspend.
enum class Sync : unsigned {
  barrier,
  yield,    // waits for nothing, but lets the other threads catch up
  warp,     // this and the next two wait for the lanes of their mask
  shuffle,  // gives the value of lane `source`
  ballot,   // gives the lanes whose value is not zero
  active,   // gives the lanes that wait at the same place
  poll,     // waits until no other lane of its warp can go on
  exit
};

constexpr bool waits_for_mask(Sync kind) { return kind >= Sync::warp && kind <= Sync::ballot; }
constexpr bool is_warp_operation(Sync kind) { return kind >= Sync::warp && kind <= Sync::poll; }

// Of a warp's lanes that wait for no mask, those of the lowest rank go on first.
constexpr unsigned rank_of_site(Sync kind, unsigned site) { return kind == Sync::poll ? ~0U - 1 : site; }

inline constexpr unsigned max_block_threads = 1024;

}  // namespace pk::compiler
