//go:build !purego

#include "textflag.h"
#include "load_amd64.h"

// All 32 bits are counted at once. Y0 to Y3 each take every fourth bit, so that a bit has a
// nibble to add up in. After a word of 64 rows, the nibbles are added to bytes in memory.
//
// Y8 a 1 in each nibble, Y9 the low nibble of each byte, Y10 each lane's bit in a byte of rows

#define ADD_NIBBLES(SHIFT, SUM) \
	VPSRLD $SHIFT, Y4, Y5; \
	VPAND  Y8, Y5, Y5;     \
	VPADDD Y5, SUM, SUM

// Counts the 8 rows of one byte of the row set.
#define COUNT8(LOAD, BYTE) \
	LOAD(Y4);                  \
	VPBROADCASTB BYTE(DX), Y5; \
	VPAND        Y10, Y5, Y5;  \
	VPCMPEQD     Y10, Y5, Y5;  \
	VPAND        Y5, Y4, Y4;   \
	VPAND        Y8, Y4, Y5;   \
	VPADDD       Y5, Y0, Y0;   \
	ADD_NIBBLES(1, Y1);        \
	ADD_NIBBLES(2, Y2);        \
	ADD_NIBBLES(3, Y3)

#define SPILL(SUM, BIT) \
	VPAND   Y9, SUM, Y4;             \
	VPADDB  (BIT*32)(DI), Y4, Y4;     \
	VMOVDQU Y4, (BIT*32)(DI);         \
	VPSRLD  $4, SUM, Y4;             \
	VPAND   Y9, Y4, Y4;              \
	VPADDB  (BIT*32+128)(DI), Y4, Y4; \
	VMOVDQU Y4, (BIT*32+128)(DI);     \
	VPXOR   SUM, SUM, SUM

#define COUNT64(LOAD) \
	COUNT8(LOAD, 0); COUNT8(LOAD, 1); COUNT8(LOAD, 2); COUNT8(LOAD, 3); \
	COUNT8(LOAD, 4); COUNT8(LOAD, 5); COUNT8(LOAD, 6); COUNT8(LOAD, 7); \
	SPILL(Y0, 0); SPILL(Y1, 1); SPILL(Y2, 2); SPILL(Y3, 3);             \
	ADDQ $8, DX

// func countBitsAVX2(values ecs.Column, words int, rows *uint64, sums *[8][8][4]uint8)
TEXT ·countBitsAVX2(SB), NOSPLIT, $0-40
	MOVQ values_Base+0(FP), SI
	MOVQ values_Stride+8(FP), BX
	MOVQ words+16(FP), CX
	MOVQ rows+24(FP), DX
	MOVQ sums+32(FP), DI

	MOVQ         $0x11, AX
	VMOVQ        AX, X8
	VPBROADCASTB X8, Y8
	MOVQ         $0x0F, AX
	VMOVQ        AX, X9
	VPBROADCASTB X9, Y9
	LANES(0x8040201008040201, X10, Y10)
	VPXOR        Y0, Y0, Y0
	VPXOR        Y1, Y1, Y1
	VPXOR        Y2, Y2, Y2
	VPXOR        Y3, Y3, Y3

	CMPQ BX, $4
	JEQ  packed
	CMPQ BX, $8
	JEQ  alternate
	BEGIN_GATHER

gather:
	COUNT64(LOAD_GATHER)
	DECQ CX
	JNZ  gather
	VZEROUPPER
	RET

alternate:
	COUNT64(LOAD_ALTERNATE)
	DECQ CX
	JNZ  alternate
	VZEROUPPER
	RET

packed:
	PREFETCHT0 AHEAD(SI)
	PREFETCHT0 (AHEAD+64)(SI)
	PREFETCHT0 (AHEAD+128)(SI)
	PREFETCHT0 (AHEAD+192)(SI)
	COUNT64(LOAD_PACKED)
	DECQ CX
	JNZ  packed
	VZEROUPPER
	RET
