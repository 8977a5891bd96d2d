// One 8-bit float type, its pair and its quad. Their constructors saturate.
//   __PK_FORMAT        its __nv_fp8_interpretation_t
//   __PK_NAME(count)   the name of the type for nothing, x2 or x4

struct __PK_NAME() {
  __nv_fp8_storage_t __x;

  __PK_NAME()() = default;

  template <class Source>
    requires(__is_arithmetic(Source) || __is_enum(Source) || pk::detail::SmallFloat<Source>)
  __PK_BUILTIN explicit __PK_NAME()(Source x)
      : __x(pk::detail::to_float8_pair(x, Source(), __NV_SATFINITE, __PK_FORMAT)) {}

  __PK_BUILTIN explicit operator __half() const { return __nv_cvt_fp8_to_halfraw(__x, __PK_FORMAT); }
  __PK_BUILTIN explicit operator float() const { return operator __half(); }
  __PK_BUILTIN explicit operator double() const { return operator float(); }
  __PK_BUILTIN explicit operator __nv_bfloat16() const { return operator float(); }
  __PK_BUILTIN explicit operator bool() const { return (__x & 0x7f) != 0; }

  template <class Integer>
    requires(__is_integral(Integer) && !__is_same(Integer, bool))
  __PK_BUILTIN explicit operator Integer() const {
    return static_cast<Integer>(operator __half());
  }
};

struct __PK_NAME(x2) {
  __nv_fp8x2_storage_t __x;

  __PK_NAME(x2)() = default;

  template <pk::detail::OneOf<__half2, __nv_bfloat162, float2, double2> Pair>
  __PK_BUILTIN explicit __PK_NAME(x2)(Pair pair)
      : __x(pk::detail::to_float8_pair(pair.x, pair.y, __NV_SATFINITE, __PK_FORMAT)) {}

  __PK_BUILTIN explicit operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, __PK_FORMAT); }
  __PK_BUILTIN explicit operator float2() const { return __half22float2(operator __half2()); }
};

struct __PK_NAME(x4) {
  __nv_fp8x4_storage_t __x;

  __PK_NAME(x4)() = default;

  template <pk::detail::OneOf<__half2, __nv_bfloat162> Pair>
  __PK_BUILTIN explicit __PK_NAME(x4)(Pair low, Pair high) : __x(join(low.x, low.y, high.x, high.y)) {}

  template <pk::detail::OneOf<float4, double4, double4_16a, double4_32a> Quad>
  __PK_BUILTIN explicit __PK_NAME(x4)(Quad quad) : __x(join(quad.x, quad.y, quad.z, quad.w)) {}

  __PK_BUILTIN explicit operator float4() const {
    const __half2 low = __nv_cvt_fp8x2_to_halfraw2(__x, __PK_FORMAT);
    const __half2 high = __nv_cvt_fp8x2_to_halfraw2(__x >> 16, __PK_FORMAT);
    return {low.x, low.y, high.x, high.y};
  }

 private:
  template <class Source>
  static __PK_BUILTIN unsigned join(Source x, Source y, Source z, Source w) {
    const unsigned high = pk::detail::to_float8_pair(z, w, __NV_SATFINITE, __PK_FORMAT);
    return pk::detail::to_float8_pair(x, y, __NV_SATFINITE, __PK_FORMAT) | high << 16;
  }
};

#undef __PK_NAME
#undef __PK_FORMAT
