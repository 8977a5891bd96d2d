#include "textures.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

namespace pk::python {
namespace {

struct Texture : TextureObject {};
struct Surface : TextureObject {};

template <class T>
using OneOrSeveral = std::variant<T, std::vector<T>>;

// The axes of an array are depth or layers, height, width and channels, of which it may lack any but the width.
class Layout {
 public:
  Layout(const std::vector<const Array*>& arrays, uint32_t channels, bool is_layered, bool is_cubemap) {
    if (arrays.empty() || std::ranges::count(arrays, nullptr) != 0)
      fail(PyExc_TypeError, "a texture takes an array, or a list with one for each level");
    const pk_array_info first = arrays[0]->info();
    const pk_dtype_info type = info_from(pk_dtype_get_info, first.dtype);
    uint32_t kind = PK_TYPE_OPAQUE;
    if (type.kind == PK_VALUE_INT) kind = PK_TYPE_INT;
    if (type.kind == PK_VALUE_UINT) kind = PK_TYPE_UINT;
    if (type.kind == PK_VALUE_FLOAT && first.dtype != PK_DTYPE_BFLOAT16) kind = PK_TYPE_FLOAT;
    whole_ = {
        .struct_size = sizeof whole_,
        .flags = (is_layered ? uint64_t{PK_TEXTURE_LAYERED} : 0) | (is_cubemap ? uint64_t{PK_TEXTURE_CUBEMAP} : 0),
        .channel_kind = kind,
        .channel_size = type.size,
        .channel_count = channels};
    for (const Array* array : arrays) {
      if (array->info().dtype != first.dtype) fail(PyExc_TypeError, "a texture's levels differ in their element types");
      add_level(*array);
    }
    whole_.levels = levels_.data();
    whole_.level_count = levels_.size();
  }

  const pk_texture_layout* get() const { return &whole_; }

 private:
  void add_level(const Array& array) {
    const pk_array_info info = array.info();
    const auto refuse = [&](const char* advice) {
      fail(PyExc_ValueError, "level %zu of a texture or surface can't be this array of %u axes; %s", levels_.size(),
           info.rank, advice);
    };
    const bool has_layers = whole_.flags != 0, has_channels = whole_.channel_count != 1;
    if (has_channels && (info.rank == 0 || info.shape[info.rank - 1] != whole_.channel_count))
      refuse("its last axis must be as long as `channels`");
    const uint32_t rank = info.rank - (has_channels ? 1 : 0);
    if (rank < (has_layers ? 2 : 1) || rank > 3) refuse("besides channels it needs 1 to 3, and at least 2 with layers");

    std::array<int64_t, 3> sizes{1, 1, 1}, pitches{};
    const int64_t texel_size = int64_t{whole_.channel_size} * whole_.channel_count;
    bool is_in_rows = !has_channels || info.strides[rank] == whole_.channel_size;
    for (uint32_t axis = 0; axis < rank; ++axis) {
      const uint32_t place = has_layers && axis == 0 ? 2 : rank - 1 - axis;
      sizes[place] = info.shape[axis];
      pitches[place] = sizes[place] > 1 ? info.strides[axis] : 0;
      is_in_rows &= sizes[place] <= 1 || (place == 0 ? pitches[0] == texel_size : pitches[place] > 0);
    }
    if (!is_in_rows && info.size != 0) refuse("its rows must be contiguous and in order, so pass a copy");
    if (std::ranges::max(sizes) > INT32_MAX) refuse("an axis has at most 2^31 - 1 texels");

    const std::array<uint32_t*, 3> base{&whole_.width, &whole_.height, &whole_.depth};
    for (size_t place = 0; place < 3; ++place) {
      if (levels_.empty()) *base[place] = sizes[place];
      const size_t halvings = has_layers && place == 2 ? 0 : std::min<size_t>(levels_.size(), 31);
      if (halvings != 0 ? sizes[place] != std::max(*base[place] >> halvings, 1U) : sizes[place] != *base[place])
        refuse("each level has half the sizes of the one before, rounded down but at least 1");
    }
    const Location& location = locations_.emplace_back(array);
    levels_.push_back(
        {location.buffer.get(), location.offset, static_cast<uint64_t>(pitches[1]), static_cast<uint64_t>(pitches[2])});
  }

  pk_texture_layout whole_{};
  std::vector<Location> locations_;
  std::vector<pk_texture_level> levels_;
};

template <class T, size_t count>
void spread(const char* name, const auto& given, T (&places)[count], auto convert) {
  if (given.index() == 0) return void(std::ranges::fill(places, convert(std::get<0>(given))));
  if (std::get<1>(given).size() > count) fail(PyExc_ValueError, "`%s` takes at most %zu values", name, count);
  std::ranges::transform(std::get<1>(given), places, convert);
}

uint32_t address_mode_of(std::string_view name) {
  if (name == "clamp") return PK_ADDRESS_CLAMP;
  if (name == "wrap") return PK_ADDRESS_WRAP;
  if (name == "mirror") return PK_ADDRESS_MIRROR;
  if (name == "border") return PK_ADDRESS_BORDER;
  fail(PyExc_ValueError, "`address` is %R; pass 'clamp', 'wrap', 'mirror' or 'border'", nb::cast(name).ptr());
}

bool is_linear(std::string_view filter) {
  if (filter != "nearest" && filter != "linear")
    fail(PyExc_ValueError, "a filter is %R; pass 'nearest' or 'linear'", nb::cast(filter).ptr());
  return filter == "linear";
}

void make_texture(Texture* self, const OneOrSeveral<const Array*>& texels, uint32_t channels, bool layered,
                  bool cubemap, std::string_view filter, const OneOrSeveral<std::string_view>& address,
                  const OneOrSeveral<double>& border, bool normalized_coordinates, bool normalized_values, bool srgb,
                  bool seamless, std::string_view level_filter, float level_bias,
                  std::optional<std::pair<float, float>> level_range, uint32_t max_anisotropy) {
  const std::vector arrays = texels.index() == 0 ? std::vector{std::get<0>(texels)} : std::get<1>(texels);
  const Layout layout(arrays, channels, layered, cubemap);
  pk_sampler sampler{.struct_size = sizeof sampler, .max_anisotropy = max_anisotropy, .level_bias = level_bias};
  const auto add_if = [&](bool holds, uint64_t flag) { sampler.flags |= holds ? flag : 0; };
  add_if(is_linear(filter), PK_SAMPLER_LINEAR);
  add_if(normalized_coordinates, PK_SAMPLER_NORMALIZED_COORDINATES);
  add_if(normalized_values, PK_SAMPLER_NORMALIZED_VALUES);
  add_if(srgb, PK_SAMPLER_SRGB);
  add_if(seamless, PK_SAMPLER_SEAMLESS);
  add_if(is_linear(level_filter), PK_SAMPLER_LINEAR_LEVELS);
  add_if(level_range.has_value(), PK_SAMPLER_CLAMP_LEVELS);
  if (level_range) std::tie(sampler.min_level, sampler.max_level) = *level_range;
  spread("address", address, sampler.address_modes, address_mode_of);
  spread("border", border, sampler.border, std::identity());
  new (self) Texture{{create<decltype(Texture::handle)>(pk_texture_create, layout.get(), &sampler), arrays[0]->device}};
}

void make_surface(Surface* self, const Array& texels, uint32_t channels, bool layered) {
  if (texels.is_value || texels.info().read_only != 0)
    fail(PyExc_ValueError, "kernels write a surface, and this array is read-only; pass a copy");
  const Layout layout({&texels}, channels, layered, false);
  new (self) Surface{{create<decltype(Surface::handle)>(pk_texture_create_surface, layout.get()), texels.device}};
}

}  // namespace

const TextureObject* TextureObject::from(nb::handle object) {
  if (nb::isinstance<Texture>(object)) return nb::cast<const Texture*>(object);
  return nb::isinstance<Surface>(object) ? nb::cast<const Surface*>(object) : nullptr;
}

void bind_textures(nb::module_& module) {
  nb::class_<Texture>(
      module, "Texture", nb::is_final(),
      "A kernel's cudaTextureObject_t over an array, or over a list of them as mipmap levels. Nothing is copied.\n\n"
      "The axes are (z, y, x), of which the first may count layers or cubemap faces, and then `channels` if that is 2 "
      "or 4.\n"
      "The filters are 'nearest' or 'linear'. `address` is 'clamp', 'wrap', 'mirror' or 'border', for all or for x, y, "
      "z.")
      .def("__init__", make_texture, "texels"_a, nb::kw_only(), "channels"_a = 1, "layered"_a = false,
           "cubemap"_a = false, "filter"_a = "nearest", "address"_a = "clamp", "border"_a = 0.0,
           "normalized_coordinates"_a = false, "normalized_values"_a = false, "srgb"_a = false, "seamless"_a = false,
           "level_filter"_a = "nearest", "level_bias"_a = 0.0, "level_range"_a = nb::none(), "max_anisotropy"_a = 1);
  nb::class_<Surface>(module, "Surface", nb::is_final(),
                      "A kernel's cudaSurfaceObject_t over an array, whose axes are as for a Texture.")
      .def("__init__", make_surface, "texels"_a, nb::kw_only(), "channels"_a = 1, "layered"_a = false);
}

}  // namespace pk::python
