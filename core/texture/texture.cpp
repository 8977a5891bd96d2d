#include "core/texture/texture.hpp"

#include <map>

#include "core/queue/open_device.hpp"
#include "core/queue/transfer.hpp"
#include "core/texture/descriptor.hpp"
#include "support/caller.hpp"
#include "support/process.hpp"

namespace pk::core {
namespace {

// Lock::addresses guards it.
using LiveTextures = std::map<std::pair<const PooledDevice*, uint64_t>, std::weak_ptr<Texture>>;

// So that the upload waits for no other queue, and no tag takes the object outside its memory.
std::shared_ptr<Buffer> allocate_descriptor(PooledDevice& device, uint64_t size) {
  const uint64_t whole = round_up(size, detail::texture_tag::all + 1);
  return std::make_shared<Buffer>(device, device.pool().take(PK_MEMORY_DEVICE, whole, Pool::Purpose::quiet), size,
                                  PK_MEMORY_DEVICE);
}

pk_texture create(const pk_texture_layout* layout, const pk_sampler* sampler) {
  const pk_texture_layout given = read_sized(layout, "layout");
  TextureDescription description(given, sampler);
  PooledDevice& device = description.levels[0]->device;
  device.require_usable();
  const std::shared_ptr<Buffer> memory = allocate_descriptor(device, description.size());
  if (description.is_empty) {
    description.descriptor.levels[0].address = memory->memory.address + offsetof(detail::TextureDescriptor, zeros);
  }
  const std::shared_ptr<Queue> queue = OpenDevice::of(device).borrow_queue();
  upload(*queue, Range::of(*memory, 0, PK_WHOLE_SIZE), &description.descriptor);
  queue->wait_interruptibly(queue->end().ticket);

  // Kernels may find the object in memory, where no launch sees it.
  expose(memory);
  for (const std::shared_ptr<Buffer>& level : description.levels) expose(level);
  if ((given.flags & PK_TEXTURE_RAW) != 0) description.levels.clear();
  const auto texture = std::make_shared<Texture>(memory, description.tag, std::move(description.levels));
  {
    const std::lock_guard lock(global_mutex(Lock::addresses));
    immortal<LiveTextures>()[{&device, texture->object}] = texture;
  }
  return make_handle(texture);
}

}  // namespace

Texture::Texture(std::shared_ptr<Buffer> descriptor, unsigned tag, std::vector<std::shared_ptr<Buffer>> levels)
    : descriptor(std::move(descriptor)),
      levels(std::move(levels)),
      object(this->descriptor->memory.address | tag),
      is_surface((tag & detail::texture_tag::surface) != 0) {
  ++live_count;
}

Texture::~Texture() {
  --live_count;
  const std::lock_guard lock(global_mutex(Lock::addresses));
  immortal<LiveTextures>().erase({&descriptor->device, object});
}

std::shared_ptr<Texture> Texture::find(const PooledDevice& device, uint64_t object) {
  const std::lock_guard lock(global_mutex(Lock::addresses));
  const auto found = immortal<LiveTextures>().find({&device, object});
  return found != immortal<LiveTextures>().end() ? found->second.lock() : nullptr;
}

}  // namespace pk::core

using namespace pk::core;

pk_status pk_texture_create(const pk_texture_layout* layout, const pk_sampler* sampler, pk_texture* texture) {
  return guard(__func__, [&] {
    pk_texture& result = cleared(texture, "texture");
    const pk_sampler given = read_optional(sampler, "sampler");
    result = create(layout, &given);
  });
}

pk_status pk_texture_create_surface(const pk_texture_layout* layout, pk_texture* surface) {
  return guard(__func__, [&] {
    pk_texture& result = cleared(surface, "surface");
    result = create(layout, nullptr);
  });
}

pk_status pk_texture_get_object(pk_texture texture, uint64_t* object) {
  return guard(__func__, [&] {
    uint64_t& result = cleared(object, "object");
    result = Pin<Texture>(texture)->object;
  });
}

pk_status pk_texture_release(pk_texture texture) { return release_handle<Texture>(__func__, texture); }

pk_arg pk_arg_texture(pk_texture texture) {
  return {.kind = PK_ARG_TEXTURE, .value = reinterpret_cast<uintptr_t>(texture), .size = sizeof(uint64_t)};
}
