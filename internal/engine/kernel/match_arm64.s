//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "load_arm64.h"

// NEON cannot move the lanes' top bits to a general register. So the results for 64 rows are narrowed to bytes in
// V16 to V19, each byte keeps the bit that stands for its row, and pairwise sums join those bits.
//
// R2 words left, R4 out, V8 Flip, V9 Mask, V10 Lo, V11 Span, V12 the top bit of each lane, V13 the bit weights

#define STORE_WORD \
	VAND    V13.B16, V16.B16, V16.B16; \
	VAND    V13.B16, V17.B16, V17.B16; \
	VAND    V13.B16, V18.B16, V18.B16; \
	VAND    V13.B16, V19.B16, V19.B16; \
	VADDP   V17.B16, V16.B16, V16.B16; \
	VADDP   V19.B16, V18.B16, V18.B16; \
	VADDP   V18.B16, V16.B16, V16.B16; \
	VADDP   V16.B16, V16.B16, V16.B16; \
	FMOVD.P F16, 8(R4)

// Applies Flip to V0 to V3, whose lanes have the arrangement T.
#define FLIP(T) \
	VCMTST V12.T, V0.T, V4.T;      \
	VCMTST V12.T, V1.T, V5.T;      \
	VCMTST V12.T, V2.T, V6.T;      \
	VCMTST V12.T, V3.T, V7.T;      \
	VAND   V8.B16, V4.B16, V4.B16; \
	VAND   V8.B16, V5.B16, V5.B16; \
	VAND   V8.B16, V6.B16, V6.B16; \
	VAND   V8.B16, V7.B16, V7.B16; \
	VEOR   V4.B16, V0.B16, V0.B16; \
	VEOR   V5.B16, V1.B16, V1.B16; \
	VEOR   V6.B16, V2.B16, V2.B16; \
	VEOR   V7.B16, V3.B16, V3.B16

#define NO_FLIP(T)

// Tests the lanes of V0 to V3, and puts the results in the four registers from the number OUT on.
#define TEST(T, SIZE, OUT) \
	VAND V9.B16, V0.B16, V0.B16; \
	VAND V9.B16, V1.B16, V1.B16; \
	VAND V9.B16, V2.B16, V2.B16; \
	VAND V9.B16, V3.B16, V3.B16; \
	VSUB V10.T, V0.T, V0.T;      \
	VSUB V10.T, V1.T, V1.T;      \
	VSUB V10.T, V2.T, V2.T;      \
	VSUB V10.T, V3.T, V3.T;      \
	CMHS(SIZE, 0, 11, OUT);      \
	CMHS(SIZE, 1, 11, (OUT+1));  \
	CMHS(SIZE, 2, 11, (OUT+2));  \
	CMHS(SIZE, 3, 11, (OUT+3))

// Loads the Range at R3 into lanes of the arrangement T, and leaves its Flip in R5.
#define LOAD_RANGE(T) \
	MOVD Range_Flip(R3), R5; \
	MOVD Range_Mask(R3), R6; \
	MOVD Range_Lo(R3), R7;   \
	MOVD Range_Span(R3), R8; \
	VDUP R5, V8.T;           \
	VDUP R6, V9.T;           \
	VDUP R7, V10.T;          \
	VDUP R8, V11.T;          \
	BIT_WEIGHTS(V13)

// Tests all the words and returns. ROWS tests 16 rows.
#define MATCH_WORDS(LOOP, ROWS, LOAD, PREPARE) \
LOOP:                         \
	ROWS(LOAD, PREPARE, V16); \
	ROWS(LOAD, PREPARE, V17); \
	ROWS(LOAD, PREPARE, V18); \
	ROWS(LOAD, PREPARE, V19); \
	STORE_WORD;               \
	SUB  $1, R2;              \
	CBNZ R2, LOOP;            \
	RET

// func matchBytesNEON(values ecs.Column, words int, r *Range, out *Bits)
TEXT ·matchBytesNEON(SB), NOSPLIT, $0-40
	MOVD values_Base+0(FP), R0
	MOVD words+16(FP), R2
	MOVD r+24(FP), R3
	MOVD out+32(FP), R4
	LOAD_RANGE(B16)

loop:
	LOAD_PACKED
	TEST(B16, 0, 16)
	STORE_WORD
	SUB  $1, R2
	CBNZ R2, loop
	RET

#define ROWS32(LOAD, PREPARE, OUT) \
	LOAD;           \
	PREPARE(S4);    \
	TEST(S4, 2, 0); \
	NARROW(V0, V1, V2, V3, OUT)

// func match32NEON(values ecs.Column, words int, r *Range, out *Bits)
TEXT ·match32NEON(SB), NOSPLIT, $0-40
	MOVD values_Base+0(FP), R0
	MOVD values_Stride+8(FP), R1
	MOVD words+16(FP), R2
	MOVD r+24(FP), R3
	MOVD out+32(FP), R4
	LOAD_RANGE(S4)
	MOVD $(1<<31), R9
	VDUP R9, V12.S4

	CMP $4, R1
	BEQ packed
	CMP $8, R1
	BEQ alternate
	BEGIN_GATHER
	CBNZ R5, gatherFloats
	MATCH_WORDS(gatherIntegers, ROWS32, LOAD_GATHER, NO_FLIP)
	MATCH_WORDS(gatherFloats, ROWS32, LOAD_GATHER, FLIP)

alternate:
	CBNZ R5, alternateFloats
	MATCH_WORDS(alternateIntegers, ROWS32, LOAD_ALTERNATE, NO_FLIP)
	MATCH_WORDS(alternateFloats, ROWS32, LOAD_ALTERNATE, FLIP)

packed:
	CBNZ R5, packedFloats
	MATCH_WORDS(packedIntegers, ROWS32, LOAD_PACKED, NO_FLIP)
	MATCH_WORDS(packedFloats, ROWS32, LOAD_PACKED, FLIP)

// Loads four 64-bit values into two vectors, after BEGIN_GATHER.
#define GATHER64(FA, VA, FB, VB) \
	FMOVD  (R0), FA;            \
	FMOVD  (R11), FB;           \
	ADD    R13, R0;             \
	ADD    R13, R11;            \
	VLD1.P (R10)(R13), VA.D[1]; \
	VLD1.P (R12)(R13), VB.D[1]

#define LOAD_GATHER64 \
	GATHER64(F0, V0, F1, V1); \
	GATHER64(F2, V2, F3, V3)

// Tests 8 rows, and puts the results in the 32-bit lanes of two vectors.
#define EIGHT_ROWS64(LOAD, PREPARE, A, B) \
	LOAD;                     \
	PREPARE(D2);              \
	TEST(D2, 3, 0);           \
	VUZP1 V1.S4, V0.S4, A.S4; \
	VUZP1 V3.S4, V2.S4, B.S4

#define ROWS64(LOAD, PREPARE, OUT) \
	EIGHT_ROWS64(LOAD, PREPARE, V20, V21); \
	EIGHT_ROWS64(LOAD, PREPARE, V22, V23); \
	NARROW(V20, V21, V22, V23, OUT)

// func match64NEON(values ecs.Column, words int, r *Range, out *Bits)
TEXT ·match64NEON(SB), NOSPLIT, $0-40
	MOVD values_Base+0(FP), R0
	MOVD values_Stride+8(FP), R1
	MOVD words+16(FP), R2
	MOVD r+24(FP), R3
	MOVD out+32(FP), R4
	LOAD_RANGE(D2)
	MOVD $(1<<63), R9
	VDUP R9, V12.D2

	CMP $8, R1
	BEQ packed
	BEGIN_GATHER
	CBNZ R5, gatherFloats
	MATCH_WORDS(gatherIntegers, ROWS64, LOAD_GATHER64, NO_FLIP)
	MATCH_WORDS(gatherFloats, ROWS64, LOAD_GATHER64, FLIP)

packed:
	CBNZ R5, packedFloats
	MATCH_WORDS(packedIntegers, ROWS64, LOAD_PACKED, NO_FLIP)
	MATCH_WORDS(packedFloats, ROWS64, LOAD_PACKED, FLIP)
