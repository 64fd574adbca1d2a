//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "load_amd64.h"

// The distance in bytes from one axis of Points to the next.
#define AXIS (4*const_MaxPoints)

// A row is loaded whole, with whatever follows its coordinates, so the stride does not matter.
// Four vectors of two rows each are then transposed:
//
//	Y0  a0 b0 c0 .  a4 b4 c4 .          a0 a1 a2 a3 a4 a5 a6 a7
//	Y1  a1 b1 c1 .  a5 b5 c5 .   ──▶    b0 b1 b2 b3 b4 b5 b6 b7
//	Y2  a2 b2 c2 .  a6 b6 c6 .          c0 c1 c2 c3 c4 c5 c6 c7
//	Y3  a3 b3 c3 .  a7 b7 c7 .
#define TRANSPOSE \
	VUNPCKLPS Y1, Y0, Y4;        \
	VUNPCKLPS Y3, Y2, Y5;        \
	VUNPCKHPS Y1, Y0, Y6;        \
	VUNPCKHPS Y3, Y2, Y7;        \
	VSHUFPS   $0x44, Y5, Y4, Y0; \
	VSHUFPS   $0xEE, Y5, Y4, Y1; \
	VSHUFPS   $0x44, Y7, Y6, Y2

// Rows 0 to 3 are at SI, and 4 to 7 at DI.
#define BEGIN_LOAD \
	MOVQ (pointLanes_out+0)(DX), R8;   \
	MOVQ (pointLanes_out+8)(DX), R9;   \
	MOVQ (pointLanes_out+16)(DX), R10; \
	BEGIN_ROWS;                        \
	XORQ AX, AX

#define STORE_AND_ADVANCE \
	VMOVUPS Y0, (R8)(AX*1);  \
	VMOVUPS Y1, (R9)(AX*1);  \
	VMOVUPS Y2, (R10)(AX*1); \
	ADDQ    $32, AX;         \
	LEAQ    (SI)(BX*8), SI

// func loadPoints32AVX2(rows ecs.Column, groups int, lanes *pointLanes)
TEXT ·loadPoints32AVX2(SB), NOSPLIT, $0-32
	MOVQ         rows_Base+0(FP), SI
	MOVQ         rows_Stride+8(FP), BX
	MOVQ         groups+16(FP), CX
	MOVQ         lanes+24(FP), DX
	BEGIN_LOAD
	VPBROADCASTQ (pointLanes_keep+16)(DX), Y8

loop:
	LEAQ        (SI)(BX*4), DI
	PREFETCH_ROWS
	PREFETCH_ROWS
	VMOVUPS     (SI), X0
	VMOVUPS     (SI)(BX*1), X1
	VMOVUPS     (SI)(BX*2), X2
	VMOVUPS     (SI)(R13*1), X3
	VINSERTF128 $1, (DI), Y0, Y0
	VINSERTF128 $1, (DI)(BX*1), Y1, Y1
	VINSERTF128 $1, (DI)(BX*2), Y2, Y2
	VINSERTF128 $1, (DI)(R13*1), Y3, Y3
	TRANSPOSE
	VANDPS      Y8, Y2, Y2
	STORE_AND_ADVANCE
	DECQ        CX
	JNZ         loop
	VZEROUPPER
	RET

// Loads two rows of float64s, minus the origin in Y9, into the halves of Y. X is the lower half of Y.
#define NARROW(LOW, HIGH, X, Y) \
	VANDPD      LOW, Y8, Y4;  \
	VANDPD      HIGH, Y8, Y5; \
	VSUBPD      Y9, Y4, Y4;   \
	VSUBPD      Y9, Y5, Y5;   \
	VCVTPD2PSY  Y4, X;        \
	VCVTPD2PSY  Y5, X5;       \
	VINSERTF128 $1, X5, Y, Y

// func loadPoints64AVX2(rows ecs.Column, groups int, lanes *pointLanes)
TEXT ·loadPoints64AVX2(SB), NOSPLIT, $0-32
	MOVQ    rows_Base+0(FP), SI
	MOVQ    rows_Stride+8(FP), BX
	MOVQ    groups+16(FP), CX
	MOVQ    lanes+24(FP), DX
	BEGIN_LOAD
	VMOVUPD pointLanes_keep(DX), Y8
	VMOVUPD pointLanes_origin(DX), Y9

loop:
	LEAQ       (SI)(BX*4), DI
	PREFETCH_ROWS
	PREFETCH_ROWS
	NARROW((SI), (DI), X0, Y0)
	NARROW((SI)(BX*1), (DI)(BX*1), X1, Y1)
	NARROW((SI)(BX*2), (DI)(BX*2), X2, Y2)
	NARROW((SI)(R13*1), (DI)(R13*1), X3, Y3)
	TRANSPOSE
	STORE_AND_ADVANCE
	DECQ       CX
	JNZ        loop
	VZEROUPPER
	RET

// Sets V to all ones for the points at SI that are not finite, and adds their number to R8.
// (x-x)*y*z is NaN for exactly those points.
#define NON_FINITE(V) \
	VMOVUPS   (SI), V;            \
	VSUBPS    V, V, V;            \
	VMULPS    AXIS(SI), V, V;     \
	VMULPS    (2*AXIS)(SI), V, V; \
	VCMPPS    $3, V, V, V;        \
	VMOVMSKPS V, AX;              \
	POPCNTL   AX, AX;             \
	ADDQ      AX, R8

// Marks in Y0 the points whose coordinate on axis A is below LO, above HI, or NaN.
#define FENCE(A, LO, HI) \
	VCMPPS $0x16, (A*AXIS)(SI), LO, Y1; \
	VCMPPS $0x19, (A*AXIS)(SI), HI, Y2; \
	VORPS  Y1, Y0, Y0;                  \
	VORPS  Y2, Y0, Y0

// A point marked in Y0 becomes NaN, which VMINPS and VMAXPS ignore in their first operand.
#define GROW(A, LO, HI) \
	VORPS  (A*AXIS)(SI), Y0, Y1; \
	VMINPS LO, Y1, LO;           \
	VMAXPS HI, Y1, HI

#define BEGIN_AXIS(A, FENCE_LO, FENCE_HI, LO, HI) \
	VBROADCASTSS (Bounds_fence+Box_Lo+4*A)(DX), FENCE_LO; \
	VBROADCASTSS (Bounds_fence+Box_Hi+4*A)(DX), FENCE_HI; \
	VMOVUPS      (Bounds_lo+32*A)(DX), LO;                \
	VMOVUPS      (Bounds_hi+32*A)(DX), HI

#define END_AXIS(A, LO, HI) \
	VMOVUPS LO, (Bounds_lo+32*A)(DX); \
	VMOVUPS HI, (Bounds_hi+32*A)(DX)

// func boundAVX2(b *Bounds, points *Points, n int)
TEXT ·boundAVX2(SB), NOSPLIT, $0-24
	MOVQ b+0(FP), DX
	MOVQ points+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ CX, R9           // inside
	XORQ R8, R8
	BEGIN_AXIS(0, Y3, Y4, Y9, Y10)
	BEGIN_AXIS(1, Y5, Y6, Y11, Y12)
	BEGIN_AXIS(2, Y7, Y8, Y13, Y14)

loop:
	VXORPS    Y0, Y0, Y0
	FENCE(0, Y3, Y4)
	FENCE(1, Y5, Y6)
	FENCE(2, Y7, Y8)
	GROW(0, Y9, Y10)
	GROW(1, Y11, Y12)
	GROW(2, Y13, Y14)
	VMOVMSKPS Y0, AX
	POPCNTL   AX, AX
	JZ        next
	SUBQ      AX, R9
	NON_FINITE(Y0)

next:
	ADDQ      $32, SI
	SUBQ      $8, CX
	JNZ       loop

	END_AXIS(0, Y9, Y10)
	END_AXIS(1, Y11, Y12)
	END_AXIS(2, Y13, Y14)
	ADDQ R9, Bounds_Inside(DX)
	ADDQ R8, Bounds_NonFinite(DX)
	VZEROUPPER
	RET

#define BEGIN_GRID_AXIS(AT, START, SCALE, CELLS) \
	VBROADCASTSS (AT+GridAxis_Start)(DX), START; \
	VBROADCASTSS (AT+GridAxis_Scale)(DX), SCALE; \
	VPBROADCASTD (AT+GridAxis_Cells)(DX), CELLS

// Sets V to the cells along one axis, and clears in Y0 the points that are outside the grid. A number
// that is too large, or NaN, converts to a negative integer.
#define CELL(FROM, START, SCALE, CELLS, V) \
	VMOVUPS    FROM, V;       \
	VSUBPS     START, V, V;   \
	VMULPS     SCALE, V, V;   \
	VROUNDPS   $9, V, V;      \
	VCVTTPS2DQ V, V;          \
	VPCMPGTD   V, CELLS, Y3;  \
	VPANDN     Y3, V, Y3;     \
	VPAND      Y3, Y0, Y0

// func locateAVX2(cells *int32, grid *Grid, points *Points, n int) (nonFinite int)
TEXT ·locateAVX2(SB), NOSPLIT, $0-40
	MOVQ     cells+0(FP), DI
	MOVQ     grid+8(FP), DX
	MOVQ     points+16(FP), SI
	MOVQ     n+24(FP), CX
	IMUL3Q   $AXIS, Grid_RowAxis(DX), BX
	XORQ     R8, R8
	BEGIN_GRID_AXIS(Grid_Columns, Y8, Y9, Y10)
	BEGIN_GRID_AXIS(Grid_Rows, Y11, Y12, Y13)
	LANES(0x0706050403020100, X14, Y14)
	VPMULLD  Y10, Y13, Y0
	VPADDD   Y0, Y14, Y14   // the spare cells
	VPCMPEQD Y7, Y7, Y7

loop:
	NON_FINITE(Y0)
	VPXOR     Y7, Y0, Y0
	CELL((SI), Y8, Y9, Y10, Y1)
	CELL((SI)(BX*1), Y11, Y12, Y13, Y2)
	VPMULLD   Y10, Y2, Y2
	VPADDD    Y2, Y1, Y1
	VBLENDVPS Y0, Y1, Y14, Y1 // by the sign bits
	VMOVDQU   Y1, (DI)
	ADDQ      $32, SI
	ADDQ      $32, DI
	SUBQ      $8, CX
	JNZ       loop

	MOVQ R8, nonFinite+32(FP)
	VZEROUPPER
	RET

#define COUNT(R) \
	INCB (DI)(R*1);     \
	JNZ  3(PC);         \
	MOVL R, (DX)(AX*4); \
	INCQ AX

// Eight cells are loaded before any is counted. Under many hypervisors a load may not pass an earlier
// store, so each load would otherwise wait for the address of the previous count. Each turn also
// prefetches at ahead, and adds step to that, so that memory does not stand idle meanwhile.
//
// func countCellsAVX2(counts *uint8, cells *int32, n int, overflows *int32, ahead, step uintptr) (overflowed int)
TEXT ·countCellsAVX2(SB), NOSPLIT, $0-56
	MOVQ counts+0(FP), DI
	MOVQ cells+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ overflows+24(FP), DX
	XORQ AX, AX
	MOVQ ahead+32(FP), R14

loop:
	PREFETCHT0 (R14)
	PREFETCHT0 64(R14)
	ADDQ step+40(FP), R14
	MOVL (SI), BX
	MOVL 4(SI), R8
	MOVL 8(SI), R9
	MOVL 12(SI), R10
	MOVL 16(SI), R11
	MOVL 20(SI), R12
	MOVL 24(SI), R13
	MOVL 28(SI), R15
	COUNT(BX)
	COUNT(R8)
	COUNT(R9)
	COUNT(R10)
	COUNT(R11)
	COUNT(R12)
	COUNT(R13)
	COUNT(R15)
	ADDQ $32, SI
	SUBQ $8, CX
	JNZ  loop

	MOVQ AX, overflowed+48(FP)
	RET

// func addBytesAVX2(sums *uint32, bytes *uint8, n int)
TEXT ·addBytesAVX2(SB), NOSPLIT, $0-24
	MOVQ sums+0(FP), DI
	MOVQ bytes+8(FP), SI
	MOVQ n+16(FP), CX
	XORQ AX, AX

loop:
	VPMOVZXBD (SI)(AX*1), Y0
	VPADDD    (DI)(AX*4), Y0, Y0
	VMOVDQU   Y0, (DI)(AX*4)
	ADDQ      $8, AX
	CMPQ      AX, CX
	JLT       loop
	VZEROUPPER
	RET
