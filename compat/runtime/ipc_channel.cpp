// Only a socket can pass a driver's descriptor on. It has a name in the abstract namespace, which ends with the process
// and which anyone can see, so both sides check that the other is of the same user.
#include "compat/runtime/ipc_channel.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstring>
#include <map>
#include <random>

#include "compat/runtime/handles.hpp"
#include "support/descriptor.hpp"
#include "support/threads.hpp"

namespace pk::cudart {
namespace {

using support::Descriptor;

struct Offer {
  std::weak_ptr<void> object;
  Describe describe;
};

struct Offers {
  std::mutex mutex;
  pid_t owner = 0;  // a forked child has no thread that serves
  Ticket::Number process{};
  std::map<Ticket::Number, Offer> by_number;
};

// A message, with room for one descriptor.
struct Message {
  Message() = default;
  Message(const Message&) = delete;
  Message& operator=(const Message&) = delete;

  pk_ipc_memory memory{};
  iovec data{&memory, sizeof memory};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

Ticket::Number random_number() {
  std::random_device source;
  Ticket::Number number;
  for (uint32_t& word : number) word = source();
  return number;
}

Descriptor new_socket() { return Descriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)); }

// `join` is bind or connect.
bool join_name(const Descriptor& socket, const Ticket::Number& process, decltype(connect) join) {
  sockaddr_un name{.sun_family = AF_UNIX, .sun_path = "\0polykern-"};
  std::memcpy(name.sun_path + sizeof "polykern-", process.data(), sizeof process);
  return TEMP_FAILURE_RETRY(join(socket.get(), reinterpret_cast<sockaddr*>(&name), sizeof name)) == 0;
}

bool is_of_our_user(const Descriptor& connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

void answer(const Descriptor& connection) {
  Ticket::Number number;
  if (!is_of_our_user(connection) || recv(connection.get(), &number, sizeof number, 0) != sizeof number) return;
  Offers& offers = the<Offers>();
  std::unique_lock lock(offers.mutex);
  const auto found = offers.by_number.find(number);
  if (found == offers.by_number.end()) return;
  const Describe describe = found->second.describe;
  lock.unlock();
  const std::optional<pk_ipc_memory> memory = describe();
  if (!memory) return;

  const Descriptor passed(memory->descriptor);
  Message message;
  message.memory = *memory;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  *rights = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(rights), &memory->descriptor, sizeof(int));
  if (!passed) message.header.msg_controllen = 0;
  sendmsg(connection.get(), &message.header, MSG_NOSIGNAL);
}

void start_serving(const Ticket::Number& process) {
  const auto listener = std::make_shared<Descriptor>(new_socket());
  require(join_name(*listener, process, bind) && listen(listener->get(), SOMAXCONN) == 0,
          "no socket can be made for other processes", cudaErrorOperatingSystem);
  support::start_thread("polykern-ipc", [listener] {
    for (;;) {
      const Descriptor connection(accept4(listener->get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (connection) {
        api([&] { answer(connection); });
      } else {
        usleep(10'000);
      }
    }
  });
}

}  // namespace

Ticket offer(const std::shared_ptr<void>& object, Describe describe) {
  Offers& offers = the<Offers>();
  const std::lock_guard lock(offers.mutex);
  if (offers.owner != getpid()) {
    start_serving(offers.process = random_number());
    offers.owner = getpid();
  }
  std::erase_if(offers.by_number, [](const auto& entry) { return entry.second.object.expired(); });
  for (const auto& [number, known] : offers.by_number) {
    if (known.object.lock() == object) return {offers.process, number};
  }
  return {offers.process, offers.by_number.emplace(random_number(), Offer{object, std::move(describe)}).first->first};
}

pk_ipc_memory redeem(const Ticket& ticket) {
  {
    Offers& offers = the<Offers>();
    const std::lock_guard lock(offers.mutex);
    require(offers.owner != getpid() || ticket.process != offers.process, "the handle is for other processes to open",
            cudaErrorDeviceUninitialized);
  }
  const Descriptor connection = new_socket();
  Message message;
  require(join_name(connection, ticket.process, connect) && is_of_our_user(connection) &&
              send(connection.get(), &ticket.object, sizeof ticket.object, MSG_NOSIGNAL) > 0 &&
              TEMP_FAILURE_RETRY(recvmsg(connection.get(), &message.header, MSG_CMSG_CLOEXEC)) == sizeof message.memory,
          "the handle is not of a live object, in a process of this user that polykern-nvcc built");
  message.memory.descriptor = -1;
  if (cmsghdr* rights = CMSG_FIRSTHDR(&message.header))
    std::memcpy(&message.memory.descriptor, CMSG_DATA(rights), sizeof(int));
  return message.memory;
}

}  // namespace pk::cudart
