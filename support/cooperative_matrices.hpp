// The numbers of SPV_KHR_cooperative_matrix and SPV_KHR_bfloat16, which are newer than Debian's headers.
#pragma once

#include <cstdint>

namespace pk::support::cooperative {

inline constexpr const char* extension = "SPV_KHR_cooperative_matrix";
inline constexpr uint32_t capability = 6022;
inline constexpr uint32_t type_opcode = 4456;
inline constexpr uint32_t load_opcode = 4457;
inline constexpr uint32_t multiply_add_opcode = 4459;
inline constexpr uint32_t length_opcode = 4460;
inline constexpr uint32_t all_signed = 0xf;  // A, B, C and the result

inline constexpr const char* bfloat_extension = "SPV_KHR_bfloat16";
inline constexpr uint32_t bfloat_type_capability = 5116;
inline constexpr uint32_t bfloat_matrix_capability = 5118;
inline constexpr uint32_t bfloat_encoding = 0;

}  // namespace pk::support::cooperative
