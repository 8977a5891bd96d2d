// Written by fit_coefficients.py. A constant is the sum of its parts, and a polynomial starts at degree 0.
#pragma once

namespace pk::math {
// Clang lets the host rewrite a device's constant, and so won't fold it, unless it is local to the file.
namespace {

template <class T>
struct Constants;

template <>
struct Constants<float> {
  // The first part of these two has room to be multiplied by an exponent exactly.
  static constexpr float ln_2[] = {0x1.62e4p-1f, 0x1.7f7d1cp-20f};
  static constexpr float log10_2[] = {0x1.344p-2f, 0x1.3509f8p-18f};

  static constexpr float log2_e[] = {0x1.715476p+0f, 0x1.4ae0cp-26f};
  static constexpr float log2_10[] = {0x1.a934fp+1f, 0x1.2f346ep-24f};
  static constexpr float log10_e[] = {0x1.bcb7bp-2f, 0x1.526e5p-26f};
  static constexpr float ln_10[] = {0x1.26bb1ap+1f, 0x1.bb5552p-23f};
  static constexpr float half_pi[] = {0x1.921fb4p+0f, 0x1.4442dp-24f, 0x1.84698ap-48f};

  // (e^x - 1 - x) / x^2, from -0.347 to 0.347; error 2^-28.2
  static constexpr float exp[] = {0x1.fffffcp-2f, 0x1.55549p-3f, 0x1.5558a2p-5f, 0x1.123adp-7f, 0x1.6a5e3p-10f};

  // the same, accurate next to 0, from -0.347 to 0.347; error 2^-31.0
  static constexpr float expm1[] = {0x1p-1f,        0x1.555556p-3f,  0x1.5554fp-5f,
                                    0x1.110fdcp-7f, 0x1.6d4394p-10f, 0x1.a29ceap-13f};

  // (log(1 + x) - x) / x^2, from -0.293 to 0.4143; error 2^-27.7
  static constexpr float log[] = {-0x1.fffff8p-2f, 0x1.555548p-2f,  -0x1.00042cp-2f, 0x1.99a822p-3f, -0x1.542a4cp-3f,
                                  0x1.22234cp-3f,  -0x1.0ecedap-3f, 0x1.0a0918p-3f,  -0x1.3e6e8p-4f};

  // (2 atanh(x/2) - x) / x^3 in x^2, from 0 to 0.1178; error 2^-35.0
  static constexpr float long_log[] = {0x1.555554p-4f, 0x1.999bd6p-7f, 0x1.23f0f4p-9f, 0x1.ec3a34p-12f};

  // (sin x - x) / x^3 in x^2, from 0 to 0.6241; error 2^-27.8
  static constexpr float sin[] = {-0x1.555544p-3f, 0x1.1106d6p-7f, -0x1.992462p-13f};

  // (cos x - 1) / x^2 in x^2, from 0 to 0.6241; error 2^-32.9
  static constexpr float cos[] = {-0x1p-1f, 0x1.55554ap-5f, -0x1.6c0c1ep-10f, 0x1.99e334p-16f};

  // (atan x - x) / x^3 in x^2, from 0 to 1; error 2^-25.8
  static constexpr float atan[] = {-0x1.5554dcp-2f, 0x1.9978ecp-3f, -0x1.230a98p-3f, 0x1.b4defep-4f,
                                   -0x1.3551f4p-4f, 0x1.61f27p-5f,  -0x1.0c1de8p-6f, 0x1.7eb5b4p-9f};

  // (sinh x - x) / x^3 in x^2, from 0 to 1; error 2^-31.4
  static constexpr float sinh[] = {0x1.555556p-3f, 0x1.1110eap-7f, 0x1.a01c2p-13f, 0x1.7677a8p-19f};

  // (tanh x - x) / x^3 in x^2, from 0 to 0.3906; error 2^-27.7
  static constexpr float tanh[] = {-0x1.555532p-2f, 0x1.110704p-3f, -0x1.b838ap-5f, 0x1.5211c2p-6f, -0x1.758f96p-8f};

  // erf(x) / x - 1 in x^2, from 0 to 1; error 2^-29.3
  static constexpr float erf[] = {0x1.06eba8p-3f, -0x1.81273ep-2f,  0x1.ce2cf2p-4f, -0x1.b7f88cp-6f,
                                  0x1.54017p-8f,  -0x1.a3d7ecp-11f, 0x1.4916f2p-14f};

  // log erfc(x + 1), from 0 to 3; error 2^-26.9
  static constexpr float log_erfc[] = {-0x1.d97fcp+0f, -0x1.51c998p+1f,  -0x1.afb04cp-1f, -0x1.533354p-5f,
                                       0x1.3ebdd8p-7f, -0x1.be354cp-10f, 0x1.3f455ap-13f};

  // (1 + 2x) erfcx(x) - 1 in (x - 3) / (x + 3), from -1 to 1; error 2^-26.3
  static constexpr float erfcx[] = {0x1.03148cp-2f,  -0x1.15c07ep-3f,  -0x1.85a1a2p-5f, 0x1.0982aep-3f,
                                    -0x1.e88b6ap-4f, 0x1.17d55p-4f,    -0x1.85698ap-6f, 0x1.46e11p-9f,
                                    0x1.ecbeep-10f,  -0x1.79f1a6p-11f, -0x1.8b9d1p-14f, 0x1.3b4aa6p-14f};

  // erfinv(x) / x in -log(1 - x^2) - 2, from -2 to 3; error 2^-24.6
  static constexpr float erfinv[] = {0x1.60912ep+0f,  0x1.ff8668p-3f,   -0x1.01fc3ep-9f,  -0x1.bb9734p-10f,
                                     0x1.c4ffb4p-13f, 0x1.fd408ep-18f,  -0x1.476b34p-18f, 0x1.5019a8p-22f,
                                     0x1.184e9ap-24f, -0x1.7abdf4p-27f, 0x1.337948p-32f};

  // (1 / gamma(1 + x) - 1) / x, from -0.5 to 0.5; error 2^-28.1
  static constexpr float gamma[] = {0x1.2788dp-1f,   -0x1.4fcf44p-1f, -0x1.58182ap-5f, 0x1.5513dp-3f,
                                    -0x1.59859ap-5f, -0x1.3c31aap-7f, 0x1.d16dc6p-8f,  -0x1.17387ep-10f};

  // gamma(x) e^x / x^(x - 1/2) in 1/x, from 0 to 0.125; error 2^-33.0
  static constexpr float stirling[] = {0x1.40d932p+1f, 0x1.abcc3ep-3f, 0x1.1d4626p-7f, -0x1.bc4004p-8f};

  // J0(x) / x^0 in x^2/32 - 1, from -1 to 1; error 2^-23.6
  static constexpr float j0[] = {0x1.776feep-5f, 0x1.dc507p-1f, -0x1.4c04aap-1f, -0x1.9dbdb2p-1f, 0x1.09d53ap+0f,
                                 -0x1.03d37p-1f, 0x1.2acfbp-3f, -0x1.d2591ep-6f, 0x1.104b9cp-8f,  -0x1.d9b336p-12f};

  // Y0(x) less its singular terms, likewise, from -1 to 1; error 2^-22.7
  static constexpr float y0[] = {-0x1.876ccp-2f, -0x1.a828bcp-1f, 0x1.a5a894p+0f, 0x1.272abcp-3f,  -0x1.13ddeap+0f,
                                 0x1.5828c2p-1f, -0x1.c018aap-3f, 0x1.7bb12ep-5f, -0x1.d871aep-8f, 0x1.af1a72p-11f};

  // Hankel's P0(x) sqrt(2) in (8/x)^2, from 0 to 1; error 2^-25.3
  static constexpr float p0[] = {0x1.6a09e6p+0f, -0x1.9739f4p-10f, 0x1.3e52fap-15f, -0x1.1ec336p-19f};

  // Hankel's Q0(x) sqrt(2) x/8, likewise, from 0 to 1; error 2^-29.7
  static constexpr float q0[] = {-0x1.6a09e6p-6f, 0x1.a83394p-13f, -0x1.42de6p-17f, 0x1.b9062ep-21f};

  // I0(x) / x^0 in x^2, from 0 to 64; error 2^-26.6
  static constexpr float i0_near[] = {0x1p+0f,         0x1.000002p-2f,  0x1.ffffb2p-7f,  0x1.c71ffp-12f,
                                      0x1.c6f90cp-18f, 0x1.24014cp-24f, 0x1.fcf6c4p-32f, 0x1.715592p-39f,
                                      0x1.a9e2dcp-48f, 0x1.05e592p-54f};

  // I0(x) sqrt(x) / e^x in 16/x - 1, from -1 to 1; error 2^-25.0
  static constexpr float i0_far[] = {0x1.9bd428p-2f,  0x1.b879bep-9f,  0x1.1da762p-13f,
                                     0x1.740facp-17f, 0x1.ac4612p-20f, 0x1.99afcap-22f};

  // J1(x) / x^1 in x^2/32 - 1, from -1 to 1; error 2^-27.9
  static constexpr float j1[] = {-0x1.dc507p-5f,  0x1.4c042ap-4f, 0x1.364e44p-3f,  -0x1.09d33ap-2f, 0x1.44c856p-3f,
                                 -0x1.c07ab6p-5f, 0x1.980cdp-7f,  -0x1.09e5b8p-9f, 0x1.0a89acp-12f, -0x1.99896ap-16f};

  // Y1(x) less its singular terms, likewise, from -1 to 1; error 2^-26.9
  static constexpr float y1[] = {0x1.21d516p-4f, -0x1.f26fdep-3f, 0x1.7edbfep-6f, 0x1.e16d78p-3f,   -0x1.923abap-3f,
                                 0x1.41bb9cp-4f, -0x1.41788cp-6f, 0x1.c08542p-9f, -0x1.dac73ep-12f, 0x1.7bed74p-15f};

  // Hankel's P1(x) sqrt(2) in (8/x)^2, from 0 to 1; error 2^-25.3
  static constexpr float p1[] = {0x1.6a09e6p+0f, 0x1.536d9cp-9f, -0x1.a15812p-15f, 0x1.99c864p-19f};

  // Hankel's Q1(x) sqrt(2) x/8, likewise, from 0 to 1; error 2^-28.3
  static constexpr float q1[] = {0x1.0f876cp-4f, -0x1.28ed7p-12f, 0x1.89c22ap-17f, -0x1.f5077ap-21f};

  // I1(x) / x^1 in x^2, from 0 to 64; error 2^-28.3
  static constexpr float i1_near[] = {0x1p-1f,         0x1p-4f,         0x1.55554ap-9f,  0x1.c71dbap-15f,
                                      0x1.6c0916p-21f, 0x1.84ede8p-28f, 0x1.2484d6p-35f, 0x1.697ea6p-43f,
                                      0x1.a12cb8p-52f, 0x1.8f8ffcp-59f};

  // I1(x) sqrt(x) / e^x in 16/x - 1, from -1 to 1; error 2^-26.5
  static constexpr float i1_far[] = {0x1.8ebe78p-2f,   -0x1.3f7972p-7f,  -0x1.cba202p-13f,
                                     -0x1.f6fe72p-17f, -0x1.0d85e2p-19f, -0x1.cfa2f4p-22f};
};

template <>
struct Constants<double> {
  // The first part of these two has room to be multiplied by an exponent exactly.
  static constexpr double ln_2[] = {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
  static constexpr double log10_2[] = {0x1.34413509f78p-2, 0x1.fef311f12b358p-46};

  static constexpr double log2_e[] = {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
  static constexpr double log2_10[] = {0x1.a934f0979a371p+1, 0x1.7f2495fb7fa6dp-53};
  static constexpr double log10_e[] = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
  static constexpr double ln_10[] = {0x1.26bb1bbb55515p+1, 0x1.05ba95b58ae0bp-52};
  static constexpr double half_pi[] = {0x1.921fb54442d18p+0, 0x1.1a62633145c06p-54, 0x1.c1cd129024e09p-107};

  // (e^x - 1 - x) / x^2, from -0.347 to 0.347; error 2^-57.9
  static constexpr double exp[] = {
      0x1.000000000000ap-1, 0x1.55555555554fep-3,  0x1.5555555550676p-5,  0x1.1111111126ac4p-7,  0x1.6c16c1848ee25p-10,
      0x1.a01a013048bfp-13, 0x1.a019990eb2caap-16, 0x1.71df17a012f72p-19, 0x1.28ae51c402755p-22, 0x1.ad95e39810a43p-26};

  // the same, accurate next to 0, from -0.347 to 0.347; error 2^-61.7
  static constexpr double expm1[] = {0x1p-1,
                                     0x1.5555555555559p-3,
                                     0x1.5555555555558p-5,
                                     0x1.111111110f63ep-7,
                                     0x1.6c16c16c14f51p-10,
                                     0x1.a01a01b01286cp-13,
                                     0x1.a01a01ade1156p-16,
                                     0x1.71ddf7de5b637p-19,
                                     0x1.27e4caf43692cp-22,
                                     0x1.af5f9167f95d8p-26,
                                     0x1.1f8deebb970d9p-29};

  // (2 atanh(x/2) - x) / x^3 in x^2, from 0 to 0.1178; error 2^-59.5
  static constexpr double log[] = {0x1.5555555555592p-4,  0x1.999999997ff2ep-7,  0x1.24924941e0491p-9,
                                   0x1.c71c5214b4615p-12, 0x1.74663cf98a3d9p-14, 0x1.39a1e3f15ce89p-16,
                                   0x1.2f0410bff727bp-18};

  // (2 atanh(x/2) - x - x^3/12) / x^5 in x^2, from 0 to 0.1178; error 2^-66.3
  static constexpr double long_log[] = {0x1.9999999999b31p-7,  0x1.2492492457b8ap-9,  0x1.c71c722d8f65dp-12,
                                        0x1.745ce9d51d8f9p-14, 0x1.3b1eeea77313bp-16, 0x1.0f7fab94f8b05p-18,
                                        0x1.0e44f79694a86p-20};

  // (sin x - x) / x^3 in x^2, from 0 to 0.617; error 2^-57.9
  static constexpr double sin[] = {-0x1.5555555555548p-3, 0x1.111111110f75cp-7,   -0x1.a01a019bf1f87p-13,
                                   0x1.71de355edda9p-19,  -0x1.ae5e545280bd5p-26, 0x1.5d8e2c12486c7p-33};

  // (cos x - 1) / x^2 in x^2, from 0 to 0.617; error 2^-63.8
  static constexpr double cos[] = {-0x1p-1,
                                   0x1.555555555554ap-5,
                                   -0x1.6c16c16c14e49p-10,
                                   0x1.a01a019c68739p-16,
                                   -0x1.27e4f7d8d89f6p-22,
                                   0x1.1ee9ccaa21646p-29,
                                   -0x1.8f9f5988ac8d3p-37};

  // (atan x - x) / x^3 in x^2, from 0 to 1; error 2^-55.0
  static constexpr double atan[] = {
      -0x1.555555555544bp-2,  0x1.999999998401cp-3,  -0x1.2492491f9f56cp-3, 0x1.c71c709d952c5p-4,
      -0x1.745d02294d902p-4,  0x1.3b12b29c3c0fbp-4,  -0x1.11089aea71bdp-4,  0x1.e17801c9120ecp-5,
      -0x1.ad32684f4b9bcp-5,  0x1.7ee3076df340bp-5,  -0x1.4f430be260084p-5, 0x1.171242d47982dp-5,
      -0x1.a71d22d8eda52p-6,  0x1.1622a1c376757p-6,  -0x1.2ce8eea685f41p-7, 0x1.f94d2b15c588p-9,
      -0x1.3112b264c713cp-10, 0x1.d39031e8813fep-13, -0x1.53c1d3a035929p-16};

  // (sinh x - x) / x^3 in x^2, from 0 to 1; error 2^-61.5
  static constexpr double sinh[] = {0x1.5555555555556p-3,  0x1.111111111103fp-7,  0x1.a01a01a031b1fp-13,
                                    0x1.71de3a40377dap-19, 0x1.ae646b6619ad5p-26, 0x1.6118d5fae0493p-33,
                                    0x1.b531886338b41p-41};

  // (tanh x - x) / x^3 in x^2, from 0 to 0.3906; error 2^-56.4
  static constexpr double tanh[] = {-0x1.55555555554ffp-2,  0x1.111111110aca3p-3,  -0x1.ba1ba1b504bfdp-5,
                                    0x1.664f477a9f7d5p-6,   -0x1.226e1626ba2d8p-7, 0x1.d6cf2779aeca5p-9,
                                    -0x1.7d689dd3b148ep-10, 0x1.3365f3074dba1p-11, -0x1.df548d61c949bp-13,
                                    0x1.438f305dee7bfp-14,  -0x1.0da39e6e5a4f8p-16};

  // erf(x) / x - 1 in x^2, from 0 to 1; error 2^-56.0
  static constexpr double erf[] = {0x1.06eba8214db68p-3,   -0x1.812746b0379b2p-2,  0x1.ce2f21a0408cfp-4,
                                   -0x1.b82ce311edfd3p-6,  0x1.565bccf7e0981p-8,   -0x1.c02db0144caa4p-11,
                                   0x1.f9a2b74d46785p-14,  -0x1.f4ca1fd01090bp-17, 0x1.b97e3f527fe12p-20,
                                   -0x1.5bfe58a280a22p-23, 0x1.d6e312a4bdp-27,     -0x1.ab136c360f1f8p-31};

  // log erfc(x + 1), from 0 to 5; error 2^-56.0
  static constexpr double log_erfc[] = {-0x1.d97fbf27aa2a1p+0,  -0x1.51c9b0006c215p+1,  -0x1.afabc11a2bc73p-1,
                                        -0x1.5477f0985dba4p-5,  0x1.48c9d33d81e14p-7,   -0x1.033f52ea8f8d9p-9,
                                        0x1.f1ae5975b1c79p-13,  0x1.b95af876e97a2p-16,  -0x1.c8adf9d3cef82p-16,
                                        0x1.458c8aad5d7a3p-17,  -0x1.227911f795394p-19, 0x1.ecd9fe182a202p-23,
                                        0x1.7c3b504f8628ap-25,  -0x1.df531da685a2dp-26, 0x1.e0564807a59ffp-28,
                                        -0x1.1d501c022bde8p-30, 0x1.8625265069d22p-34,  -0x1.da9e199d4ec89p-39};

  // (1 + 2x) erfcx(x) - 1 in (x - 3) / (x + 3), from -1 to 1; error 2^-56.2
  static constexpr double erfcx[] = {
      0x1.03148b5f9261dp-2,  -0x1.15c084bb9e8f3p-3,  -0x1.85a15c58aa5c3p-5,  0x1.098366a5b46bap-3,
      -0x1.e88b803a49e35p-4, 0x1.17ca2877f14ddp-4,   -0x1.8574c40b87117p-6,  0x1.4b884e438a395p-9,
      0x1.ef1bdd1954aaap-10, -0x1.98db51044c381p-11, -0x1.b91265e078445p-14, 0x1.065a3715e0b72p-13,
      0x1.4c22c92fedeadp-18, -0x1.513b8a5e055b8p-16, -0x1.885c91094ae48p-21, 0x1.d212f70d89281p-19,
      0x1.7df4e6668ad1p-22,  -0x1.4b20f4c21558p-21,  -0x1.2d83a094c4022p-23, 0x1.b5ec1960a0598p-24,
      0x1.602506d7c946fp-25, -0x1.cb328a25bfe87p-27, -0x1.193657be5f561p-27, 0x1.119eaaeda451dp-30,
      0x1.c9d438aae2e1fp-31};

  // erfinv(x) / x in -log(1 - x^2) - 2, from -2 to 3; error 2^-54.1
  static constexpr double erfinv[] = {
      0x1.60912d150286bp+0,   0x1.ff8666bb1460ep-3,   -0x1.01f7f04aa3a96p-9,  -0x1.bb9627a1f149bp-10,
      0x1.c4dab7c5deaa9p-13,  0x1.fcca0b2e9c969p-18,  -0x1.471ec4ceeaaep-18,  0x1.545098977ca2cp-22,
      0x1.289e9fa9410b1p-24,  -0x1.bb1ac631405a3p-27, -0x1.19d3f9f2377d1p-32, 0x1.43296baec0802p-32,
      -0x1.759fda1d0a152p-36, -0x1.308a5af2d7e72p-38, 0x1.dc6f86a3387ccp-41,  0x1.1fe13924b309dp-46,
      -0x1.649affda5683cp-46, 0x1.bcbfba8474ca1p-50,  0x1.49b8a075c6a12p-52,  -0x1.3c6694b18001cp-54,
      0x1.18b9572efe0a2p-59,  0x1.aadedfd16a6e8p-60,  -0x1.40102e4830de5p-62, 0x1.401c8271bb942p-66};

  // (1 / gamma(1 + x) - 1) / x, from -0.5 to 0.5; error 2^-58.3
  static constexpr double gamma[] = {0x1.2788cfc6fb619p-1,  -0x1.4fcf4026afa26p-1,  -0x1.5815e8fa270ebp-5,
                                     0x1.5512320b4337ap-3,  -0x1.59af103c31c83p-5,  -0x1.3b4af282dffb2p-7,
                                     0x1.d919c5263daf7p-8,  -0x1.317113a3c2e83p-10, -0x1.c364fbaee0a44p-13,
                                     0x1.0c8ab2f25d9bp-13,  -0x1.51cf2a15e7785p-16, -0x1.50387c9a976d7p-20,
                                     0x1.304dfe6e40e89p-20, -0x1.aecfc509b84f8p-23, 0x1.4aa56378c97aap-28};

  // gamma(x) e^x / x^(x - 1/2) in 1/x, from 0 to 0.125; error 2^-53.6
  static constexpr double stirling[] = {0x1.40d931ff62706p+1,  0x1.abcc42a9d7c6dp-3,   0x1.1d32d723663c5p-7,
                                        -0x1.b87933c758c95p-8, -0x1.2d8d846492ddp-11,  0x1.017e0bd754141p-9,
                                        0x1.8579c2de7e9aap-13, -0x1.9dd90ae20f781p-10, 0x1.6a3cca705ac34p-12,
                                        0x1.00bba273c8da4p-10};

  // J0(x) / x^0 in x^2/32 - 1, from -1 to 1; error 2^-55.8
  static constexpr double j0[] = {
      0x1.776fc5f84e27ep-5,  0x1.dc5071f1209f4p-1,   -0x1.4c042a76a3d8bp-1, -0x1.9dbdd0f268eeap-1,
      0x1.09d33c827342fp+0,  -0x1.03d2da095b478p-1,  0x1.2afc33916fed7p-3,  -0x1.d27f3cd0c6b05p-6,
      0x1.09f34489d9325p-8,  -0x1.d11773b10ca95p-12, 0x1.42bc916af84edp-15, -0x1.6cc527f2d172dp-19,
      0x1.56a633b391e4fp-23, -0x1.0ff7504e6108cp-27, 0x1.7394153cacf17p-32, -0x1.b60f618fee2a3p-37};

  // Y0(x) less its singular terms, likewise, from -1 to 1; error 2^-54.1
  static constexpr double y0[] = {
      -0x1.876cb72f1c7eap-2,  -0x1.a828bfbfdc937p-1, 0x1.a5a81d661f775p+0,   0x1.272bb3b608b84p-3,
      -0x1.13da2b14a46fep+0,  0x1.5827981135987p-1,  -0x1.c06cc647fc261p-3,  0x1.7bd6bf2cec135p-5,
      -0x1.cc70600f972d4p-8,  0x1.a6a8c6c79a4dfp-11, -0x1.31537dbc69823p-14, 0x1.651b904b025ep-18,
      -0x1.599410b81a0d8p-22, 0x1.199769535683fp-26, -0x1.89f56945d0e04p-31, 0x1.da21ad4207c7fp-36};

  // Hankel's P0(x) sqrt(2) in (8/x)^2, from 0 to 1; error 2^-53.2
  static constexpr double p0[] = {0x1.6a09e667f3bcdp+0,   -0x1.974b2334fca97p-10, 0x1.44d3c20c76e56p-15,
                                  -0x1.9e89225dd0536p-19, 0x1.12e2faeae3bb9p-21,  -0x1.372884ed76426p-23,
                                  0x1.0acdcb7cfac8bp-24,  -0x1.3422a66e8642fp-25, 0x1.9393a64467886p-26,
                                  -0x1.e983b3dfabc5p-27,  0x1.c9ee0fe66b37p-28,   -0x1.1344deb2f1305p-29,
                                  0x1.358bad0d4ae29p-32};

  // Hankel's Q0(x) sqrt(2) x/8, likewise, from 0 to 1; error 2^-57.4
  static constexpr double q0[] = {-0x1.6a09e667f3bcbp-6, 0x1.a8439a01c1b78p-13,  -0x1.48e3341b093d5p-17,
                                  0x1.38c05cf64a152p-20, -0x1.13ccfb2a6e60ep-22, 0x1.84d4061ad6f08p-24,
                                  -0x1.8903be3d1111p-25, 0x1.f3e978596084ep-26,  -0x1.504cb0e1a47c3p-26,
                                  0x1.908b5845e98cap-27, -0x1.69144ef3360e9p-28, 0x1.a09eec2f51599p-30,
                                  -0x1.c282577bc2376p-33};

  // I0(x) / x^0 in x^2, from 0 to 64; error 2^-59.5
  static constexpr double i0_near[] = {0x1p+0,
                                       0x1p-2,
                                       0x1.ffffffffffffcp-7,
                                       0x1.c71c71c71c7b9p-12,
                                       0x1.c71c71c71b4afp-18,
                                       0x1.23456789be2cbp-24,
                                       0x1.02e85c0734d68p-31,
                                       0x1.522a4419a088fp-39,
                                       0x1.522a418f562e7p-47,
                                       0x1.0b31501106fdep-55,
                                       0x1.55ff80ed02433p-64,
                                       0x1.69e4371f2c0bbp-73,
                                       0x1.40b261b733ae3p-82,
                                       0x1.f236ec6d16b2fp-92,
                                       0x1.119f0aa2cf5f6p-101,
                                       0x1.1b750966673bep-110};

  // I0(x) sqrt(x) / e^x in 16/x - 1, from -1 to 1; error 2^-53.8
  static constexpr double i0_far[] = {
      0x1.9bd428ad249a5p-2,   0x1.b87969bb93b6cp-9,  0x1.1daa72b5c4156p-13,  0x1.75e5ee7227c94p-17,
      0x1.8e513cba7d02ep-20,  0x1.3f49a5ed3dc2bp-22, 0x1.7d0caed6716f8p-24,  0x1.51cf2b9f7b936p-25,
      0x1.728a3c5c412bap-26,  0x1.03802a1e2c2b8p-27, -0x1.d7320920361e7p-28, -0x1.cc695c8a62689p-27,
      -0x1.58fe6c759f74dp-28, 0x1.02ac1169d2b58p-27, 0x1.c0e4ef3cb8e33p-28,  -0x1.dc1911300d24p-29,
      -0x1.387831bd2fe89p-28, 0x1.94ddb76ce1f8cp-30, 0x1.2b6a4758807e6p-29,  -0x1.27e6a80d11dc9p-31,
      -0x1.68f602e77483p-31,  0x1.327ac69de0728p-33, 0x1.97239ee8aa649p-34,  -0x1.3b2187c289dd3p-36};

  // J1(x) / x^1 in x^2/32 - 1, from -1 to 1; error 2^-58.2
  static constexpr double j1[] = {
      -0x1.dc5071f1209f4p-5, 0x1.4c042a76a3d9ap-4,   0x1.364e5cb5ceb2cp-3,  -0x1.09d33c82734c8p-2,
      0x1.44c7908bb21d3p-3,  -0x1.c07a4d5a2458dp-5,  0x1.982f5536ac60bp-7,  -0x1.09f3448b004cbp-9,
      0x1.059d311421e23p-12, -0x1.936bb43df10d3p-16, 0x1.f58f161bdc47cp-20, -0x1.00fdbbb641823p-23,
      0x1.b9f280862ffd5p-28, -0x1.4394dd6e785bp-32,  0x1.9a50d58e3f0dp-37,  -0x1.c4873ec02f926p-42};

  // Y1(x) less its singular terms, likewise, from -1 to 1; error 2^-57.8
  static constexpr double y1[] = {
      0x1.21d516f81acf6p-4,   -0x1.f26fddceafd0ep-3, 0x1.7edab31507d17p-6,   0x1.e16d7a1d07b7p-3,
      -0x1.923952d7c429ap-3,  0x1.41bb6917b15ccp-4,  -0x1.4198f92a3291p-6,   0x1.c097bb98fe767p-9,
      -0x1.d1604f9bf3a38p-12, 0x1.76c164b7c457ap-15, -0x1.e3516aec3010dp-19, 0x1.ff34fd70b4c7fp-23,
      -0x1.c3f0793b0be1ap-27, 0x1.532e7583be443p-31, -0x1.b7a2498588203p-36, 0x1.ed575bea11711p-41};

  // Hankel's P1(x) sqrt(2) in (8/x)^2, from 0 to 1; error 2^-53.2
  static constexpr double p1[] = {0x1.6a09e667f3bcdp+0,   0x1.536948016e047p-9,   -0x1.a1a28b5fefdb3p-15,
                                  0x1.e9e789234eb54p-19,  -0x1.377e9d7128e9cp-21, 0x1.570c01d1c2b1cp-23,
                                  -0x1.1c63089203709p-24, 0x1.326abfd011a13p-25,  -0x1.64fa1c6b17d4fp-26,
                                  0x1.75e2ef0768b49p-27,  -0x1.2bd3ce79b99acp-28, 0x1.368d323634c79p-30,
                                  -0x1.2fb357ace5a27p-33};

  // Hankel's Q1(x) sqrt(2) x/8, likewise, from 0 to 1; error 2^-57.3
  static constexpr double q1[] = {0x1.0f876ccdf6cd9p-4,   -0x1.28fc1f013d785p-12, 0x1.91f93fb8cc1d6p-17,
                                  -0x1.68ddf949870f4p-20, 0x1.343ff865bfae7p-22,  -0x1.a9e65ce35545fp-24,
                                  0x1.a8b7d94fb0629p-25,  -0x1.0bc48afb295d3p-25, 0x1.66610d70172fp-26,
                                  -0x1.a98d9cad3c6a7p-27, 0x1.7ef0d8ac1b836p-28,  -0x1.b95a574f0a7adp-30,
                                  0x1.dce5e8e37c3bbp-33};

  // I1(x) / x^1 in x^2, from 0 to 64; error 2^-61.3
  static constexpr double i1_near[] = {0x1p-1,
                                       0x1p-4,
                                       0x1.5555555555554p-9,
                                       0x1.c71c71c71c773p-15,
                                       0x1.6c16c16c1634ep-21,
                                       0x1.845c8a0cf498ap-28,
                                       0x1.27e4fb7679e36p-35,
                                       0x1.522a440f20bdcp-43,
                                       0x1.2c9757490740fp-51,
                                       0x1.ab820eb81ed62p-60,
                                       0x1.f1743bd673307p-69,
                                       0x1.e27fdbc501625p-78,
                                       0x1.8adacd3b9588cp-87,
                                       0x1.1c07d367f303cp-96,
                                       0x1.274d6bdb8d0e2p-106,
                                       0x1.1778ef79bc596p-115};

  // I1(x) sqrt(x) / e^x in 16/x - 1, from -1 to 1; error 2^-55.0
  static constexpr double i1_far[] = {
      0x1.8ebe783a8403p-2,    -0x1.3f796198ee625p-7,  -0x1.cbc54df1e2796p-13, -0x1.f89c2306bd44fp-17,
      -0x1.ec8e11808c532p-20, -0x1.76137d5534b57p-22, -0x1.ad8bd37f25967p-24, -0x1.727adf87d60b6p-25,
      -0x1.91cf8145be272p-26, -0x1.217dbef812e0cp-27, 0x1.d4d7336f07a74p-28,  0x1.e1ddea8abd746p-27,
      0x1.83b6feafacc46p-28,  -0x1.05aee74e36e35p-27, -0x1.e5ec217bb4d7p-28,  0x1.d0a8936f1176p-29,
      0x1.518d5a7ea59d8p-28,  -0x1.7d7de1711b1e9p-30, -0x1.45d1d7c62bd6bp-29, 0x1.0f76157b67169p-31,
      0x1.8cf4c88af334fp-31,  -0x1.14951020769a8p-33, -0x1.c4bfb99061a8dp-34, 0x1.19c22b7934a4p-36};
};

// The bits of 2/pi, after a word of zeros.
constexpr unsigned long long two_over_pi_bits[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

}  // namespace
}  // namespace pk::math
