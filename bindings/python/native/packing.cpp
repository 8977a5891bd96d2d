#include "packing.hpp"

#include <cstring>
#include <span>

#include "textures.hpp"

namespace pk::python {
namespace {

// One part of the whole: itself, a field or an element.
class Packer {
 public:
  // A record is NumPy's or ctypes', and its fields have types of their own.
  Packer(const pk_type& type, char* bytes, std::string path, Packed& whole, bool is_in_record = false)
      : type_(type), bytes_(bytes), path_(std::move(path)), whole_(whole), is_in_record_(is_in_record) {}

  void pack(nb::handle object) const {
    const bool points = type_.kind == PK_TYPE_POINTER || type_.kind == PK_TYPE_SLICE;
    if (points && is_in_record_) {
      pack_bytes(helper("_records", "address_bytes")(object, type_.size / sizeof(uint64_t), name()));
    } else if (const std::optional<Operand> operand = Operand::from(object)) {
      pack_operand(object, *operand);
    } else if (const TextureObject* texture = TextureObject::from(object)) {
      pack_texture(object, *texture);
    } else if (points) {
      if (!object.is_none()) refuse(object, "an array from polykern.asarray, or None");
    } else if (type_.kind != PK_TYPE_ARRAY && type_.kind != PK_TYPE_STRUCT && type_.kind != PK_TYPE_UNION) {
      refuse(object, "a number");
    } else if (PyTuple_CheckExact(object.ptr()) || PyList_CheckExact(object.ptr())) {
      pack_in_order(object);
    } else if (nb::isinstance<nb::dict>(object)) {
      pack_by_name(nb::borrow<nb::dict>(object));
    } else if (nb::isinstance<nb::bytes>(object)) {
      pack_bytes(object);
    } else {
      const nb::object parts = helper("_records", "parts_of")(object, type_.kind == PK_TYPE_ARRAY, name());
      if (parts.is_none()) refuse(object, "its fields as a dict or a tuple, or its bytes");
      Packer(type_, bytes_, path_, whole_, is_in_record_ || nb::cast<bool>(parts[1])).pack(nb::object(parts[0]));
    }
  }

 private:
  nb::str name() const { return nb::str("{} ({})").format(path_.c_str(), type_.name); }
  std::span<const pk_field> fields() const { return {type_.fields, type_.field_count}; }

  [[noreturn]] void refuse(nb::handle object, const char* wanted) const {
    fail(PyExc_TypeError, "%s (%s) got an object of type %U; pass %s", path_.c_str(), type_.name,
         nb::inst_name(object).ptr(), wanted);
  }

  void check_here(pk_status status) const {
    if (status == PK_OK) return;
    const std::string message = pk_status_message(status);
    raise(pk_status_create(pk_status_code(status),
                           (path_ + " (" + type_.name + "): " + message.substr(message.find(' ') + 1)).c_str()));
  }

  void pack_operand(nb::handle object, const Operand& operand) const {
    if (would_write_value(operand.array(), type_)) refuse_to_write_value(name().c_str());
    const pk_value& value = operand.value();
    // Such an integer may well be the bits of a 16-bit float.
    const bool is_whole = value.kind == PK_VALUE_BOOL || value.kind == PK_VALUE_UINT || value.kind == PK_VALUE_INT;
    if (is_in_record_ && is_whole && (type_.kind == PK_TYPE_FLOAT || type_.kind == PK_TYPE_BFLOAT))
      fail(PyExc_TypeError, "%U got a record's field of integers; give the field a float type", name().ptr());
    // That starts the array's deferred work, which may take its turn on a queue.
    if (operand.array() != nullptr) Location{value.array};
    check_here(pk_value_to_bytes(&value, &type_, bytes_));
    if (operand.array() != nullptr) whole_.arrays.push_back(nb::borrow(object));
  }

  void pack_texture(nb::handle object, const TextureObject& texture) const {
    uint64_t value = 0;
    if (type_.kind != PK_TYPE_UINT || type_.size != sizeof value)
      fail(PyExc_TypeError, "%U got a texture or surface, which only a cudaTextureObject_t or its like takes",
           name().ptr());
    if (&texture.device != &whole_.device)
      fail(PyExc_ValueError, "%U got a texture or surface of another device than the kernel's", name().ptr());
    check(pk_texture_get_object(texture.handle.get(), &value));
    std::memcpy(bytes_, &value, sizeof value);
    whole_.arrays.push_back(nb::borrow(object));
  }

  void pack_bytes(nb::handle object) const {
    const HostMemory host(object, PyBUF_SIMPLE);
    if (static_cast<uint64_t>(host.len) != type_.size)
      fail(PyExc_ValueError, "%s (%s) has %zu bytes, but got %zd", path_.c_str(), type_.name, type_.size, host.len);
    std::memcpy(bytes_, host.buf, host.len);
  }

  void pack_in_order(nb::handle object) const {
    const size_t count = type_.kind == PK_TYPE_ARRAY   ? type_.length
                         : type_.kind == PK_TYPE_UNION ? 1
                                                       : type_.field_count;
    const nb::tuple items(object);
    if (items.size() != count)
      fail(PyExc_TypeError, "%s (%s) takes %zu values, but got %zu", path_.c_str(), type_.name, count, items.size());
    for (size_t index = 0; index < count; ++index) {
      if (type_.kind != PK_TYPE_ARRAY) {
        pack_field(fields()[index], items[index]);
        continue;
      }
      Packer(*type_.element, bytes_ + index * type_.element->size, path_ + "[" + std::to_string(index) + "]", whole_,
             is_in_record_)
          .pack(items[index]);
    }
  }

  void pack_by_name(const nb::dict& values) const {
    if (type_.kind == PK_TYPE_ARRAY) refuse(values, "a sequence");
    nb::list names;
    size_t count = 0;
    for (const pk_field& field : fields()) {
      names.append(field.name);
      if (!values.contains(field.name)) continue;
      pack_field(field, nb::object(values[field.name]));
      ++count;
    }
    const bool is_union = type_.kind == PK_TYPE_UNION;
    if (count != values.size() || count != (is_union ? 1 : type_.field_count)) {
      fail(PyExc_TypeError, "%s (%s) takes %sthe fields %R, but got %R", path_.c_str(), type_.name,
           is_union ? "one of " : "", names.ptr(), values.keys().ptr());
    }
  }

  void pack_field(const pk_field& field, nb::handle object) const {
    const std::string path = path_ + "." + field.name;
    if (field.bit_width == 0)
      return Packer(*field.type, bytes_ + field.offset, path, whole_, is_in_record_).pack(object);
    std::array<int64_t, 2> words{};
    Packer(*field.type, reinterpret_cast<char*>(words.data()), path, whole_, is_in_record_).pack(object);
    const auto sign_extended = [&](uint64_t bits) {
      const uint64_t high = words[0] << (64 - bits);
      return field.type->kind == PK_TYPE_INT ? static_cast<int64_t>(high) >> (64 - bits) : high >> (64 - bits);
    };
    const uint64_t width = std::min<uint64_t>(field.bit_width, 64);
    if (sign_extended(width) != sign_extended(std::min<uint64_t>(field.type->size * 8, 64)))
      fail(helper("_errors", "OutOfRangeError"), "%s has %zu bits, too few for %R", path.c_str(), width, object.ptr());
    for (uint64_t bit = 0, place = field.bit_offset; bit < width; ++bit, ++place)
      bytes_[field.offset + place / 8] |= static_cast<char>((words[0] >> bit & 1) << place % 8);
  }

  const pk_type& type_;
  char* bytes_;
  std::string path_;
  Packed& whole_;
  bool is_in_record_;
};

}  // namespace

Packed pack(nb::handle object, const pk_type& type, std::string name, const Device& device) {
  Packed whole{device, std::vector<char>(type.size)};
  Packer(type, whole.bytes.data(), std::move(name), whole).pack(object);
  return whole;
}

}  // namespace pk::python
