//go:build !purego

#include "textflag.h"
#include "load_arm64.h"

// This is the Harley-Seal count of countBitsGo, on four values at once. Carry-save adders reduce a word of 64 rows
// to one vector of carries that are each worth 16, and only that vector is counted bit by bit.
//
// R2 words left, R3 rows, R4 sums
// V8 to V11    each lane's bit among 16 rows
// V12 to V15   the planes of ones, twos, fours and eights
// V16 to V23   the counts of sixteens: a register for each bit of a byte

// Adds A and B to a plane, and leaves the carries in A.
#define ADD3(PLANE, A, B) \
	VEOR A.B16, B.B16, V4.B16;     \
	VBIT V4.B16, PLANE.B16, A.B16; \
	VEOR V4.B16, PLANE.B16, PLANE.B16

// Clears the lanes of V whose rows are not in the set, which is in V24.
#define KEEP_ROWS(LANE_BITS, V) \
	VCMTST LANE_BITS.S4, V24.S4, V4.S4; \
	VAND   V4.B16, V.B16, V.B16

// Adds 16 rows to the ones and the twos, and leaves the carries in V0.
#define ADD16(LOAD) \
	LOAD;                    \
	VLD1R.P 2(R3), [V24.H8]; \
	KEEP_ROWS(V8, V0);       \
	KEEP_ROWS(V9, V1);       \
	KEEP_ROWS(V10, V2);      \
	KEEP_ROWS(V11, V3);      \
	ADD3(V12, V0, V1);       \
	ADD3(V12, V2, V3);       \
	ADD3(V13, V0, V2)

#define ADD32(LOAD, CARRIES) \
	ADD16(LOAD);              \
	VMOV V0.B16, CARRIES.B16; \
	ADD16(LOAD);              \
	ADD3(V14, CARRIES, V0)

// Adds 1 to each byte of COUNTS for which that byte of V has a bit set.
#define COUNT_BIT(BIT, V, COUNTS) \
	VMOVI  $(1<<BIT), V4.B16;     \
	VCMTST V4.B16, V.B16, V4.B16; \
	VSUB   V4.B16, COUNTS.B16, COUNTS.B16

#define COUNT_WORDS(LOOP, LOAD) \
LOOP:                       \
	ADD32(LOAD, V25);       \
	ADD32(LOAD, V26);       \
	ADD3(V15, V25, V26);    \
	COUNT_BIT(0, V25, V16); \
	COUNT_BIT(1, V25, V17); \
	COUNT_BIT(2, V25, V18); \
	COUNT_BIT(3, V25, V19); \
	COUNT_BIT(4, V25, V20); \
	COUNT_BIT(5, V25, V21); \
	COUNT_BIT(6, V25, V22); \
	COUNT_BIT(7, V25, V23); \
	SUB  $1, R2;            \
	CBNZ R2, LOOP;          \
	B    store

// Stores the sums for one bit of a byte. They have eight lanes where a vector has four, so each count is split in
// two: half of its sixteens, and the rest. With at most 31 words, both parts fit a byte.
#define STORE_SUMS(BIT, SIXTEENS) \
	VSHL   $3, SIXTEENS.B16, V0.B16; \
	VMOV   SIXTEENS.B16, V1.B16;     \
	COUNT_BIT(BIT, V15, V1);         \
	VADD   V1.B16, V1.B16, V1.B16;   \
	COUNT_BIT(BIT, V14, V1);         \
	VADD   V1.B16, V1.B16, V1.B16;   \
	COUNT_BIT(BIT, V13, V1);         \
	VADD   V1.B16, V1.B16, V1.B16;   \
	COUNT_BIT(BIT, V12, V1);         \
	VST1.P [V0.B16, V1.B16], 32(R4)

#define CLEAR(A, B, C, D) \
	VMOVI $0, A.B16; \
	VMOVI $0, B.B16; \
	VMOVI $0, C.B16; \
	VMOVI $0, D.B16

// func countBitsNEON(values ecs.Column, words int, rows *uint64, sums *[8][8][4]uint8)
TEXT ·countBitsNEON(SB), NOSPLIT, $0-40
	MOVD values_Base+0(FP), R0
	MOVD values_Stride+8(FP), R1
	MOVD words+16(FP), R2
	MOVD rows+24(FP), R3
	MOVD sums+32(FP), R4

	VMOVQ $0x0000000200000001, $0x0000000800000004, V8
	VSHL  $4, V8.S4, V9.S4
	VSHL  $8, V8.S4, V10.S4
	VSHL  $12, V8.S4, V11.S4
	CLEAR(V12, V13, V14, V15)
	CLEAR(V16, V17, V18, V19)
	CLEAR(V20, V21, V22, V23)

	CMP $4, R1
	BEQ packed
	CMP $8, R1
	BEQ alternate
	BEGIN_GATHER
	COUNT_WORDS(gather, LOAD_GATHER)
	COUNT_WORDS(alternate, LOAD_ALTERNATE)
	COUNT_WORDS(packed, LOAD_PACKED)

store:
	STORE_SUMS(0, V16)
	STORE_SUMS(1, V17)
	STORE_SUMS(2, V18)
	STORE_SUMS(3, V19)
	STORE_SUMS(4, V20)
	STORE_SUMS(5, V21)
	STORE_SUMS(6, V22)
	STORE_SUMS(7, V23)
	RET
