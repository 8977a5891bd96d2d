// Kinds of code that a compiler easily gets slow. Each thread makes one result.
__device__ unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

// A large parameter, passed on by value and indexed at run time.
struct View {
  long long axes, shape[20], steps[20];
};

__device__ long long offset_in(View view, long long position) {
  long long offset = 0;
  for (int axis = 0; axis < view.axes; ++axis) {
    offset += position % view.shape[axis] * view.steps[axis];
    position /= view.shape[axis];
  }
  return offset;
}

extern "C" __global__ void large_parameter(View view, const float* in, float* out) {
  out[thread_number()] = in[offset_in(view, thread_number())];
}

// Each load depends on the last, and the first few are shared by all threads.
extern "C" __global__ void binary_search(long long count, const float* sorted, const float* in, float* out) {
  const float value = in[thread_number()];
  long long start = 0;
  while (count > 0) {
    const long long half = count / 2;
    const bool is_above = sorted[start + half] < value;
    start = is_above ? start + half + 1 : start;
    count = is_above ? count - half - 1 : half;
  }
  out[thread_number()] = start;
}

// Counts the ways to pay an amount in coins, with a stack of bytes.
extern "C" __global__ void backtracking(const float* in, float* out) {
  unsigned char coins[24];
  int top = 0, left = 8 + static_cast<int>(in[thread_number()] * 15), ways = 0;
  coins[0] = left + 1;
  while (top >= 0) {
    if (--coins[top] == 0) {
      if (--top >= 0) left += coins[top];
      continue;
    }
    if (coins[top] > left) continue;
    if (coins[top] == left) {
      ++ways;
      continue;
    }
    left -= coins[top];
    coins[top + 1] = coins[top] + 1;
    ++top;
  }
  out[thread_number()] = ways;
}

// All threads read one table in step.
struct Series {
  float terms[2048];
};

constexpr __device__ Series make_series() {
  Series series{};
  for (int index = 0; index < 2048; ++index) series.terms[index] = 1.0f / (1 + index % 37);
  return series;
}

__constant__ Series series = make_series();

extern "C" __global__ void constant_table(const float* in, float* out) {
  const float x = in[thread_number()];
  float sum = 0;
  for (int index = 0; index < 2048; ++index) sum = sum * x + series.terms[index];
  out[thread_number()] = sum;
}

// The logarithm of the base can leave the loop.
extern "C" __global__ void fixed_base(int years, const float* in, float* out) {
  const float growth = 1 + in[thread_number()] / 16;
  float sum = 0;
  for (int year = 0; year < years; ++year) sum += powf(growth, -0.5f * year);
  out[thread_number()] = sum;
}

// A checksum, bit by bit.
extern "C" __global__ void long_shifts(int bits, float* out) {
  unsigned long long sum = thread_number();
  for (int bit = 0; bit < bits; ++bit) sum = sum << 1 ^ (static_cast<long long>(sum) < 0 ? 0x1ad93d23ULL : 0);
  out[thread_number()] = sum % 65536;
}

// Structs go by value through calls of functions that are too long for a CPU's compiler to inline.
struct Chain {
  float angles[32];
};

__device__ Chain relax(Chain chain) {
  Chain next = chain;
#pragma unroll
  for (int link = 0; link < 32; ++link)
    next.angles[link] += sinf(chain.angles[(link + 1) % 32] - chain.angles[link]) / 4;
  return next;
}

extern "C" __global__ void structs_by_value(const float* in, float* out) {
  Chain chain;
  for (int link = 0; link < 32; ++link) chain.angles[link] = in[thread_number()] * link;
  chain = relax(relax(relax(chain)));
  float sum = 0;
  for (const float angle : chain.angles) sum += angle;
  out[thread_number()] = sum;
}

// Takes indices apart, by lengths that are known only at run time.
extern "C" __global__ void divisions(int count, int width, int height, int depth, float* out) {
  int sum = 0;
  for (int step = 0; step < count; ++step) {
    const int index = thread_number() + 1001 * step;
    sum += index % width + index / width % height + index / width / height % depth;
  }
  out[thread_number()] = sum;
}
