// Go's assembler lacks CMHS. It sets each lane of the register number D to all ones if that lane of N is at least
// that of M, unsigned. SIZE is the base-2 logarithm of the bytes in a lane.
#define CMHS(SIZE, M, N, D) WORD $(0x6e203c00 | SIZE<<22 | M<<16 | N<<5 | D)

// Sets V to the bytes 1, 2, 4, ... 128, twice over.
#define BIT_WEIGHTS(V) \
	MOVD $0x8040201008040201, R9; \
	VDUP R9, V.D2

// Takes four vectors of 32-bit lanes that are each all ones or zero, and sets OUT to one byte for each lane. It
// changes A and C.
#define NARROW(A, B, C, D, OUT) \
	VUZP1 B.H8, A.H8, A.H8; \
	VUZP1 D.H8, C.H8, C.H8; \
	VUZP1 C.B16, A.B16, OUT.B16

// Three ways to load the next sixteen 32-bit values into V0 to V3, from R0 with the stride R1. A kernel picks one by
// the stride, outside its loop.

// Stride 4.
#define LOAD_PACKED \
	VLD1.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]

// Stride 8. It changes V4 to V7. The last load starts 4 bytes early, so that it ends with the last value.
#define LOAD_ALTERNATE \
	FLDPQ  (R0), (F0, F4);       \
	FLDPQ  32(R0), (F1, F5);     \
	FLDPQ  64(R0), (F2, F6);     \
	FMOVQ  96(R0), F3;           \
	FMOVQ  108(R0), F7;          \
	ADD    $128, R0;             \
	VREV64 V7.S4, V7.S4;         \
	VUZP1  V4.S4, V0.S4, V0.S4;  \
	VUZP1  V5.S4, V1.S4, V1.S4;  \
	VUZP1  V6.S4, V2.S4, V2.S4;  \
	VUZP1  V7.S4, V3.S4, V3.S4

// Any stride, after BEGIN_GATHER.
#define LOAD_GATHER \
	GATHER4(F0, V0); \
	GATHER4(F1, V1); \
	GATHER4(F2, V2); \
	GATHER4(F3, V3)

// The first load clears the other lanes, so that the vector does not wait for what its register held before.
#define GATHER4(F, V) \
	FMOVS  (R0), F;            \
	ADD    R13, R0;            \
	VLD1.P (R10)(R13), V.S[1]; \
	VLD1.P (R11)(R13), V.S[2]; \
	VLD1.P (R12)(R13), V.S[3]

// Sets R10 to R12 to the addresses of rows 1 to 3, and R13 to four strides. With an address for each lane, no load
// waits for the one before it.
#define BEGIN_GATHER \
	ADD R1, R0, R10;  \
	ADD R1, R10, R11; \
	ADD R1, R11, R12; \
	LSL $2, R1, R13
