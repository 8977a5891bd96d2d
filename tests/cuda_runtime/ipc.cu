// Memory and events that a process shares with a copy of itself.
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "check.h"

namespace {

constexpr int large_count = 1 << 20;

struct Handles {
  cudaIpcMemHandle_t small, large;
  cudaIpcEventHandle_t written, answered;
};

int child(int channel) {
  Handles handles;
  EQUAL(read(channel, &handles, sizeof handles), sizeof handles);
  int *small, *again, *large;
  cudaEvent_t written, answered;
  OK(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&small), handles.small, cudaIpcMemLazyEnablePeerAccess));
  OK(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&again), handles.small, cudaIpcMemLazyEnablePeerAccess));
  OK(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&large), handles.large, cudaIpcMemLazyEnablePeerAccess));
  OK(cudaIpcOpenEventHandle(&written, handles.written));
  OK(cudaIpcOpenEventHandle(&answered, handles.answered));
  HOLDS(small == again);
  OK(cudaIpcCloseMemHandle(again));
  EQUAL(write(channel, "", 1), 1);

  // The parent has recorded its event once it answers.
  char byte;
  EQUAL(read(channel, &byte, 1), 1);
  OK(cudaStreamWaitEvent(nullptr, written));
  delay(nullptr);
  append_digit<<<1, 1>>>(small, 2);
  append_digit<<<1, 1>>>(large + large_count - 1, 4);
  OK(cudaEventRecord(answered));
  EQUAL(write(channel, "", 1), 1);

  EQUAL(value_at(small), 12);
  OK(cudaIpcCloseMemHandle(small));
  OK(cudaIpcCloseMemHandle(large));
  HOLDS(cudaIpcCloseMemHandle(large) != cudaSuccess);
  OK(cudaEventDestroy(written));
  OK(cudaEventDestroy(answered));
  return finish();
}

}  // namespace

int main(int count, char** arguments) {
  if (count > 1) return child(atoi(arguments[1]));
  int* neighbour = device_array<int>(1);
  int* small = device_array<int>(1);
  int* large = device_array<int>(large_count);
  Handles handles;
  const char* backend = getenv("POLYKERN_BACKEND");
  if (backend != nullptr && (strncmp(backend, "hip", 3) == 0 || strncmp(backend, "level_zero", 10) == 0)) {
    FAILS(cudaIpcGetMemHandle(&handles.small, small), cudaErrorNotSupported);
    return finish();
  }

  cudaEvent_t written, answered;
  FAILS(cudaEventCreateWithFlags(&written, cudaEventInterprocess), cudaErrorInvalidValue);
  FAILS(cudaIpcGetMemHandle(&handles.small, &handles), cudaErrorInvalidValue);
  OK(cudaEventCreateWithFlags(&written, cudaEventInterprocess | cudaEventDisableTiming));
  OK(cudaEventCreateWithFlags(&answered, cudaEventInterprocess | cudaEventDisableTiming));
  OK(cudaIpcGetMemHandle(&handles.small, small));
  OK(cudaIpcGetMemHandle(&handles.large, large));
  OK(cudaIpcGetEventHandle(&handles.written, written));
  OK(cudaIpcGetEventHandle(&handles.answered, answered));
  void* own = nullptr;
  HOLDS(cudaIpcOpenMemHandle(&own, handles.small, cudaIpcMemLazyEnablePeerAccess) != cudaSuccess);
  HOLDS(cudaIpcOpenMemHandle(&own, cudaIpcMemHandle_t{}, cudaIpcMemLazyEnablePeerAccess) != cudaSuccess);

  int channel[2];
  EQUAL(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, channel), 0);
  char number[16];
  snprintf(number, sizeof number, "%d", channel[1]);
  char* command[] = {arguments[0], number, nullptr};
  pid_t other;
  EQUAL(posix_spawn(&other, arguments[0], nullptr, nullptr, command, environ), 0);
  close(channel[1]);
  char byte;
  EQUAL(write(channel[0], &handles, sizeof handles), sizeof handles);
  EQUAL(read(channel[0], &byte, 1), 1);

  for (int round = 0; round < 4; ++round) delay(nullptr);
  append_digit<<<1, 1>>>(small, 1);
  append_digit<<<1, 1>>>(large + large_count - 1, 3);
  OK(cudaEventRecord(written));
  EQUAL(write(channel[0], "", 1), 1);
  EQUAL(read(channel[0], &byte, 1), 1);
  OK(cudaEventSynchronize(answered));
  OK(cudaEventQuery(answered));
  EQUAL(value_at(small), 12);
  EQUAL(value_at(large + large_count - 1), 34);
  EQUAL(value_at(neighbour), 0);

  int status = 1;
  EQUAL(waitpid(other, &status, 0), other);
  EQUAL(status, 0);
  return finish();
}
