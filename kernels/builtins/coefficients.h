/* Written by coefficients.sollya. Each list starts with the coefficient of lowest degree. */
#pragma once

#if BITS == 32
#define LN2_HIGH 0x1.62e4p-1f
#define LN2_LOW 0x1.7f7d1cp-20f
#define LOG10_2_HIGH 0x1.344p-2f
#define LOG10_2_LOW 0x1.3509f8p-18f
#define LOG10_E_HIGH 0x1.bcb7bp-2f
#define LOG10_E_LOW 0x1.526e5p-26f
#define TWO_LOG2_E_HIGH 0x1.715476p1f
#define TWO_LOG2_E_LOW 0x1.4ae0cp-25f
#define HALF_PI_HIGH 0x1.921fb4p0f
#define HALF_PI_MIDDLE 0x1.4442dp-24f
#define HALF_PI_LOW 0x1.846988p-48f
/* expm1(x) = x + x^2 P(x), |x| < 0.347; relative error under 2^-26. */
#define EXP_COEFFICIENTS 0x1.fffffep-2f, 0x1.5554bp-3f, 0x1.555716p-5f, 0x1.1227c8p-7f, 0x1.6b74ap-10f
/* 2^x = 1 + x P(x), |x| < 0.501; relative error under 2^-28. */
#define EXP2_COEFFICIENTS \
	0x1.62e43p-1f, 0x1.ebfbd8p-3f, 0x1.c6af72p-5f, 0x1.3b309p-7f, 0x1.5f0e12p-10f, 0x1.3fb5f2p-13f
/* 2 atanh(x) = 2x + x^3 P(x^2), x < 0.172; relative error under 2^-30. */
#define LOG_COEFFICIENTS 0x1.55557ap-1f, 0x1.995eacp-2f, 0x1.31e804p-2f
/* sin(x) = x + x^3 P(x^2), x < 0.8; relative error under 2^-27. */
#define SIN_COEFFICIENTS -0x1.555544p-3f, 0x1.1106aep-7f, -0x1.990f92p-13f
/* cos(x) = 1 + x^2 P(x^2), x < 0.8; relative error under 2^-32. */
#define COS_COEFFICIENTS -0x1p-1f, 0x1.555548p-5f, -0x1.6c0b06p-10f, 0x1.999998p-16f
/* tan(x) = x + x^3 P(x^2), x < 0.8; relative error under 2^-25. */
#define TAN_COEFFICIENTS \
	0x1.5554bcp-2f, 0x1.1134dcp-3f, 0x1.b49decp-5f, 0x1.96e924p-6f, 0x1.43821p-9f, 0x1.402f1cp-7f
/* asin(x) = x + x^3 P(x^2), x <= 0.5; relative error under 2^-27. */
#define ASIN_COEFFICIENTS 0x1.5555c8p-3f, 0x1.330206p-4f, 0x1.747b72p-5f, 0x1.8c415ap-6f, 0x1.5959aap-5f
/* atan(x) = x + x^3 P(x^2), x <= 1; relative error under 2^-25. */
#define ATAN_COEFFICIENTS                                                                                 \
	-0x1.5554dcp-2f, 0x1.9978eep-3f, -0x1.230abp-3f, 0x1.b4dfdcp-4f, -0x1.3553f4p-4f, 0x1.61f756p-5f, \
		-0x1.0c23fep-6f, 0x1.7ec1c4p-9f
/* sinh(x) = x + x^3 P(x^2), x <= 1; relative error under 2^-31. */
#define SINH_COEFFICIENTS 0x1.555556p-3f, 0x1.1110eap-7f, 0x1.a01c22p-13f, 0x1.76771ep-19f
/* erf(x) = x P(x^2), x <= 1; relative error under 2^-24. */
#define ERF_COEFFICIENTS                                                                                  \
	0x1.20dd74p0f, -0x1.8126d2p-2f, 0x1.ce1fcep-4f, -0x1.b7480ep-6f, 0x1.4f7c3cp-8f, -0x1.874dbp-11f, \
		0x1.03a052p-14f
#define ERFC_LIMIT 0x1.5p3f
/* exp(x^2) erfc(x) = t P(t - 1/2), t = 3 / (x + 3), x <= ERFC_LIMIT; relative error under 2^-22. */
#define ERFC_COEFFICIENTS                                                                              \
	0x1.6e982ap-2f, 0x1.2d883p-1f, 0x1.92ec58p-1f, 0x1.a7e2d6p-1f, 0x1.46abd2p-1f, 0x1.252756p-2f, \
		-0x1.19c6dp-5f, -0x1.01164ep-3f
/* cbrt(x) = P(x), 0.35 < x < 2.83; relative error under 2^-10. */
#define CBRT_COEFFICIENTS \
	0x1.a85b4ep-2f, 0x1.0e3e1ep0f, -0x1.885242p-1f, 0x1.900094p-2f, -0x1.b0c098p-4f, 0x1.76543p-7f
/* 2 atanh(x) / ln 2 = 2x / ln 2 + x^3 P(x^2), x < 0.172; relative error under 2^-36. */
#define POW_LOG2_COEFFICIENTS 0x1.ec709ep-1f, 0x1.2776eap-1f, 0x1.a5c94cp-2f, 0x1.5926b8p-2f
/* 2^x = 1 + x P(x), 0 <= x <= 1; relative error under 2^-23. */
#define NATIVE_EXP2_COEFFICIENTS \
	0x1.62e4bap-1f, 0x1.ebdb6ap-3f, 0x1.c91c0ep-5f, 0x1.277c32p-7f, 0x1.e9689ep-10f
/* sin(2 pi x) = x P(x^2), x <= 0.25; relative error under 2^-25. */
#define NATIVE_SIN_COEFFICIENTS 0x1.921fb6p2f, -0x1.4abbd8p5f, 0x1.466b26p6f, -0x1.328004p6f, 0x1.407998p5f
#else
#define LN2_HIGH 0x1.62e42fefa3p-1
#define LN2_LOW 0x1.3de6af278ece6p-42
#define LOG10_2_HIGH 0x1.34413509f7p-2
#define LOG10_2_LOW 0x1.3fde623e2566bp-43
#define LOG10_E_HIGH 0x1.bcb7b1526e50ep-2
#define LOG10_E_LOW 0x1.95355baaafad3p-57
#define TWO_LOG2_E_HIGH 0x1.71547652b82fep1
#define TWO_LOG2_E_LOW 0x1.777d0ffda0d24p-55
#define HALF_PI_HIGH 0x1.921fb54442d18p0
#define HALF_PI_MIDDLE 0x1.1a62633145c06p-54
#define HALF_PI_LOW 0x1.c1cd129024e08p-107
/* expm1(x) = x + x^2 P(x), |x| < 0.347; relative error under 2^-61. */
#define EXP_COEFFICIENTS                                                                                   \
	0x1p-1, 0x1.5555555555559p-3, 0x1.555555555554dp-5, 0x1.111111110f645p-7, 0x1.6c16c16c1aaa9p-10,   \
		0x1.a01a01b00e8e5p-13, 0x1.a01a018e4c43p-16, 0x1.71ddf7e99304cp-19, 0x1.27e512644d078p-22, \
		0x1.af5f7d586659ep-26, 0x1.1f1c05604066ap-29
/* 2^x = 1 + x P(x), |x| < 0.501; relative error under 2^-57. */
#define EXP2_COEFFICIENTS                                                                                   \
	0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a6p-3, 0x1.c6b08d704a128p-5, 0x1.3b2ab6fb9fd4bp-7,             \
		0x1.5d87fe789f8c1p-10, 0x1.4309130f8b404p-13, 0x1.ffcbfc61b2e53p-17, 0x1.62bfc5f526eefp-20, \
		0x1.b5252c941a38ap-24, 0x1.e61e117e93a5bp-28, 0x1.e9650ecd62b2cp-32
/* 2 atanh(x) = 2x + x^3 P(x^2), x < 0.172; relative error under 2^-59. */
#define LOG_COEFFICIENTS                                                                        \
	0x1.5555555555594p-1, 0x1.999999997f37fp-2, 0x1.249249429308cp-2, 0x1.c71c517968538p-3, \
		0x1.74665ec47962p-3, 0x1.399e4cdce193ep-3, 0x1.2f2a017f195f1p-3
/* sin(x) = x + x^3 P(x^2), x < 0.8; relative error under 2^-57. */
#define SIN_COEFFICIENTS                                                                            \
	-0x1.5555555555545p-3, 0x1.111111110f281p-7, -0x1.a01a019b51f18p-13, 0x1.71de34d0fd286p-19, \
		-0x1.ae5de34ff438bp-26, 0x1.5d6cf65ff9cfdp-33
/* cos(x) = 1 + x^2 P(x^2), x < 0.8; relative error under 2^-63. */
#define COS_COEFFICIENTS                                                              \
	-0x1p-1, 0x1.5555555555547p-5, -0x1.6c16c16c147eap-10, 0x1.a01a019bcb396p-16, \
		-0x1.27e4f7683f6c4p-22, 0x1.1ee9809f81c76p-29, -0x1.8f782e92ca03bp-37
/* tan(x) = x + x^3 P(x^2), x < 0.8; relative error under 2^-55. */
#define TAN_COEFFICIENTS                                                                                     \
	0x1.555555555549fp-2, 0x1.111111111d9f5p-3, 0x1.ba1ba1b06f746p-5, 0x1.664f4a63b70a3p-6,              \
		0x1.226dfe22775cdp-7, 0x1.d6dbffa9ef03p-9, 0x1.7d3a021f1be0ep-10, 0x1.390e2c5868261p-11,     \
		0x1.c5f5fe9889188p-13, 0x1.377160221a28dp-13, -0x1.68c06d1a1cc53p-15, 0x1.b63f9c632f137p-14, \
		-0x1.bb7bdfb2f4717p-15, 0x1.7dc716e43bfddp-16
/* asin(x) = x + x^3 P(x^2), x <= 0.5; relative error under 2^-55. */
#define ASIN_COEFFICIENTS                                                                               \
	0x1.555555555539p-3, 0x1.333333336e80fp-4, 0x1.6db6db427a4f8p-5, 0x1.f1c72c38fb342p-6,          \
		0x1.6e89f440197a7p-6, 0x1.1c6be1a687738p-6, 0x1.c6fdc1aaa5332p-7, 0x1.8ec2fca60444ep-7, \
		0x1.abcf5cd7c4303p-8, 0x1.3ff4a990b2acep-6, -0x1.09d32833a132cp-6, 0x1.056d6c813a1d3p-5
/* atan(x) = x + x^3 P(x^2), x <= 1; relative error under 2^-57. */
#define ATAN_COEFFICIENTS                                                                                 \
	-0x1.5555555555526p-2, 0x1.99999999955b4p-3, -0x1.249249237f57dp-3, 0x1.c71c717fcf76bp-4,         \
		-0x1.745d11ae74c19p-4, 0x1.3b13669a2984fp-4, -0x1.110e5126f6eadp-4, 0x1.e1bba66bb85f4p-5, \
		-0x1.ae5e72bebef5p-5, 0x1.82dad7943c62ep-5, -0x1.59a3ff0f91a35p-5, 0x1.2c2e5c90683cap-5,  \
		-0x1.e9fa0cc47886fp-6, 0x1.683cc85121c0bp-6, -0x1.c78fcadaa256fp-7, 0x1.d7b923ef719a1p-8, \
		-0x1.7a39969fb0f82p-9, 0x1.b3fac5754959p-11, -0x1.3f3647754a54bp-13, 0x1.bbed95992aba7p-17
/* sinh(x) = x + x^3 P(x^2), x <= 1; relative error under 2^-61. */
#define SINH_COEFFICIENTS                                                                        \
	0x1.5555555555556p-3, 0x1.111111111104p-7, 0x1.a01a01a0318d8p-13, 0x1.71de3a40565e2p-19, \
		0x1.ae646b4d5f194p-26, 0x1.6118df7177367p-33, 0x1.b52ebddfb4fbp-41
/* erf(x) = x P(x^2), x <= 1; relative error under 2^-56. */
#define ERF_COEFFICIENTS                                                                                     \
	0x1.20dd750429b6dp0, -0x1.812746b0379b2p-2, 0x1.ce2f21a0408d1p-4, -0x1.b82ce311ee09bp-6,             \
		0x1.565bccf7e2856p-8, -0x1.c02db0149d904p-11, 0x1.f9a2b75531772p-14, -0x1.f4ca204c771c5p-17, \
		0x1.b97e44280cfb9p-20, -0x1.5bfe76384472p-23, 0x1.d6e3ddfeb1f49p-27, -0x1.ab15c51d2ebebp-31
#define ERFC_LIMIT 0x1.b5p4
/* exp(x^2) erfc(x) = t P(t - 1/2), t = 3 / (x + 3), x <= ERFC_LIMIT; relative error under 2^-51. */
#define ERFC_COEFFICIENTS                                                                                 \
	0x1.6e9827d229d2fp-2, 0x1.2d882f67c6ceap-1, 0x1.92ede1b27d495p-1, 0x1.a7e42c5728f3p-1,            \
		0x1.4663f61241d89p-1, 0x1.2506628e223c3p-2, -0x1.a7c535deea479p-6, -0x1.091ed105eccaap-3, \
		-0x1.7f4bb60f6e3a5p-5, 0x1.82f673348c32fp-5, 0x1.2cc0bb7cc2296p-5, -0x1.53f7341d35b5dp-6, \
		-0x1.8686f4a660623p-6, 0x1.a8173904c6ab4p-7, 0x1.ea52fdec0e822p-7, -0x1.5e01ae3526fa1p-7, \
		-0x1.0df163d633461p-7, 0x1.2585966307b14p-7, 0x1.2a03898ead22ap-9, -0x1.43f499ba6702ep-8, \
		0x1.434a8b4a730bbp-10
/* cbrt(x) = P(x), 0.35 < x < 2.83; relative error under 2^-10. */
#define CBRT_COEFFICIENTS                                                                      \
	0x1.a85b4e3c8ccap-2, 0x1.0e3e1d678acddp0, -0x1.88523f45e4bedp-1, 0x1.9000907d4f74dp-2, \
		-0x1.b0c094ea9384dp-4, 0x1.76542ed249708p-7
#define CUBIC_LOG2_HIGH 0x1.ec709dc3a03fdp-1
#define CUBIC_LOG2_LOW 0x1.d27f05548af0cp-55
/* 2 atanh(x) / ln 2 = (2x + 2x^3 / 3) / ln 2 + x^5 P(x^2), x < 0.172; relative error under 2^-66. */
#define POW_LOG2_COEFFICIENTS                                                                   \
	0x1.2776c50ef9d2dp-1, 0x1.a61762a757446p-2, 0x1.484b142341acfp-2, 0x1.0c9a633e6c0b2p-2, \
		0x1.c69fc5469f143p-3, 0x1.87ab5b8909507p-3, 0x1.861ceac4f02a8p-3
#endif
