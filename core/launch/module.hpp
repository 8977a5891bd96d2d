// An image loaded on a device, and its kernels.
#pragma once

#include <polykern/detail/messages.h>

#include <list>
#include <optional>

#include "core/launch/reflection.hpp"
#include "core/memory/buffer.hpp"
#include "core/queue/submission.hpp"
#include "format/protocol.hpp"

namespace pk::core {

class Module;

// What a launch needs of a parameter in the usual case, kept close together.
struct QuickParameter {
  static QuickParameter of(const pk_field& parameter);

  uint32_t kind = 0;  // the PK_ARG_* that needs no further thought, or 0
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t misalignment_mask = 0;
  uint64_t slice_stride = 0;  // 0 for any other type
  bool writes = true;
};

// A place in the packed arguments that holds an address.
struct AddressField {
  uint32_t offset;
  bool writes;
  auto operator<=>(const AddressField&) const = default;
};

// Its module owns it, and its handles hold the module.
struct Kernel {
  using Handle = pk_kernel;
  static constexpr Kind handle_kind = Kind::kernel;

  uint32_t offset_of(detail::LaunchField field) const { return launch_fields.at(static_cast<size_t>(field)); }

  Module& module;
  PooledDevice& device;
  const format::Kernel& description;
  std::string name;
  pk_plugin_kernel native = nullptr;
  std::vector<pk_field> parameters;
  std::vector<pk_plugin_parameter> layout;
  std::vector<QuickParameter> quick_parameters;
  std::vector<std::vector<AddressField>> address_fields;  // of each parameter, from its start
  std::vector<uint32_t> object_offsets;                   // of the integers that may be textures or surfaces
  bool knows_parameters = true;
  uint32_t argument_size = 0;
  std::array<uint32_t, static_cast<size_t>(detail::LaunchField::count)> launch_fields{};
  MessageNeeds messages;
  Access variables{};  // without a usage if it touches none
  uint32_t max_block_threads = 0;
  uint32_t static_shared_size = 0;
  uint32_t max_dynamic_shared_size = 0;
  std::list<pk_type> opaque_types;  // of a native kernel's parameters
};

class Module {
 public:
  using Handle = pk_module;
  static constexpr Kind handle_kind = Kind::module;

  // What a module that was made from source needs to compile it again.
  struct Origin {
    format::Request request;
    std::shared_ptr<const format::Reply> reply;
  };

  static std::shared_ptr<Module> load(PooledDevice& device, SharedImage image, std::optional<Origin> origin = {});
  static std::shared_ptr<Module> load_embedded(PooledDevice& device, SharedImage image, uint32_t cuda_arch);
  // `origin` has the reply to a request that splits. Each piece is finished when one of its names is first asked for.
  static std::shared_ptr<Module> load_pieces(PooledDevice& device, Origin origin, uint32_t cuda_arch);
  static std::shared_ptr<Module> load_native(PooledDevice& device, const std::string& code);

  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  PooledDevice& device() const { return device_; }
  const format::Image& image() const { return *image_; }
  const Reflection& reflection() const { return *reflection_; }
  const std::optional<Origin>& origin() const { return origin_; }
  bool is_native() const { return is_native_; }
  bool is_in_pieces() const { return origin_ && origin_->request.splits; }
  uint32_t cuda_arch() const { return cuda_arch_; }

  uint64_t variable_address() const { return variable_block_ != nullptr ? variable_block_->memory.address : 0; }

  // The kernel is created, and its code loaded, when it is first asked for.
  Kernel& kernel(const std::string& name);

  // The result lacks an owner.
  Buffer variable(const std::string& name);

 private:
  explicit Module(PooledDevice& device) : device_(device) {}
  static std::shared_ptr<Module> make(PooledDevice& device);

  std::unique_lock<std::mutex> lock() {
    return std::unique_lock(device_.is_host() ? device_.creation_mutex() : mutex_);
  }
  void describe(SharedImage image);
  pk_plugin_module load_code(const std::string& code);
  pk_plugin_module loaded_code(uint32_t index);
  Module& finished_piece(uint64_t index);
  void load_variable_block();
  void check_fit(const format::Kernel& description, const std::string& name) const;
  Kernel& create_kernel(const format::Kernel& description, const std::string& name);

  PooledDevice& device_;
  bool is_native_ = false;
  uint32_t cuda_arch_ = 0;
  SharedImage image_;
  std::optional<Reflection> reflection_;
  std::optional<Origin> origin_;
  Pool::Lease variable_block_;
  Usage variable_usage_;

  // The rest is guarded by lock().
  std::mutex mutex_;
  std::vector<pk_plugin_module> codes_;
  std::vector<std::shared_ptr<Module>> pieces_;
  std::list<Kernel> kernels_;
  std::list<format::Kernel> unlisted_;  // a native image's kernels, where the driver lists none
};

}  // namespace pk::core
