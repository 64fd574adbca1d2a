//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "load_amd64.h"

// Eight points fill three vectors, and no lane holds the same coordinate twice:
//
//	Y0  x0 y0 z0 x1 y1 z1 x2 y2
//	Y1  z2 x3 y3 z3 x4 y4 z4 x5
//	Y2  y5 z5 x6 y6 z6 x7 y7 z7
//
// So two blends collect a coordinate, and a permutation puts it in order.
#define COORDINATE(FROM1, FROM2, ORDER, V) \
	VBLENDPS $FROM1, Y1, Y0, V; \
	VBLENDPS $FROM2, Y2, V, V;  \
	VPERMPS  V, ORDER, V

#define POINT_ORDERS \
	LANES(0x0502070401060300, X12, Y12); \
	LANES(0x0603000502070401, X13, Y13); \
	LANES(0x0704010603000502, X14, Y14)

// Loads the next eight points from SI, and advances SI.
#define LOAD_POINTS(X, Y, Z) \
	PREFETCHT0 AHEAD(SI);           \
	PREFETCHT0 (AHEAD+64)(SI);      \
	VMOVUPS    (SI), Y0;            \
	VMOVUPS    32(SI), Y1;          \
	VMOVUPS    64(SI), Y2;          \
	COORDINATE(0x92, 0x24, Y12, X); \
	COORDINATE(0x24, 0x49, Y13, Y); \
	COORDINATE(0x49, 0x92, Y14, Z); \
	ADDQ       $96, SI

#define SQUARE(CENTER, V) \
	VSUBPS CENTER, V, V; \
	VMULPS V, V, V

// func withinAVX2(points *[3]float32, words int, ball *Ball, out *Bits)
TEXT ·withinAVX2(SB), NOSPLIT, $0-32
	MOVQ points+0(FP), SI
	MOVQ words+8(FP), CX
	MOVQ ball+16(FP), DX
	MOVQ out+24(FP), DI
	SHLQ $3, CX

	VBROADCASTSS Ball_X(DX), Y8
	VBROADCASTSS Ball_Y(DX), Y9
	VBROADCASTSS Ball_Z(DX), Y10
	VBROADCASTSS Ball_Radius2(DX), Y11
	POINT_ORDERS

loop:
	LOAD_POINTS(Y3, Y4, Y5)
	SQUARE(Y8, Y3)
	SQUARE(Y9, Y4)
	SQUARE(Y10, Y5)
	VADDPS    Y4, Y3, Y3
	VADDPS    Y5, Y3, Y3
	VCMPPS    $0x12, Y11, Y3, Y3 // at most, and not NaN
	VMOVMSKPS Y3, AX
	MOVB      AX, (DI)
	INCQ      DI
	DECQ      CX
	JNZ       loop
	VZEROUPPER
	RET

// Clears the lanes of INSIDE whose point is outside the plane with normal Y9, Y10, Y11 and negated
// offset Y2.
#define CLIP(X, Y, Z, INSIDE) \
	VMULPS    Y9, X, Y0;         \
	VMULPS    Y10, Y, Y1;        \
	VADDPS    Y1, Y0, Y0;        \
	VMULPS    Y11, Z, Y1;        \
	VADDPS    Y1, Y0, Y0;        \
	VCMPPS    $0x1D, Y2, Y0, Y0; \
	VMOVMSKPS Y0, R10;           \
	ANDL      R10, INSIDE

// Given the number of words in CX, the planes in R8 and their number in R9, sets CX to the number of
// steps, R9 to the planes' end, and Y15 to the sign bits.
#define BEGIN_PLANES \
	SHLQ     $2, CX;        \
	SHLQ     $4, R9;        \
	ADDQ     R8, R9;        \
	VPCMPEQD Y15, Y15, Y15; \
	VPSLLD   $31, Y15, Y15

// Tests the 16 points in Y3 to Y8 against all planes, stores their bits at DI, and advances DI.
#define CLIP_ALL \
	MOVL         $0xFF, AX;   \
	MOVL         $0xFF, BX;   \
	MOVQ         R8, DX;      \
plane:                        \
	VBROADCASTSS (DX), Y9;    \
	VBROADCASTSS 4(DX), Y10;  \
	VBROADCASTSS 8(DX), Y11;  \
	VBROADCASTSS 12(DX), Y2;  \
	VXORPS       Y15, Y2, Y2; \
	CLIP(Y3, Y4, Y5, AX);     \
	CLIP(Y6, Y7, Y8, BX);     \
	ADDQ         $16, DX;     \
	CMPQ         DX, R9;      \
	JNE          plane;       \
	MOVB         AX, (DI);    \
	MOVB         BX, 1(DI);   \
	ADDQ         $2, DI

// func insideAVX2(points *[3]float32, words int, planes *drawq.Plane, n int, out *Bits)
TEXT ·insideAVX2(SB), NOSPLIT, $0-40
	MOVQ points+0(FP), SI
	MOVQ words+8(FP), CX
	MOVQ planes+16(FP), R8
	MOVQ n+24(FP), R9
	MOVQ out+32(FP), DI
	POINT_ORDERS
	BEGIN_PLANES

loop:
	LOAD_POINTS(Y3, Y4, Y5)
	LOAD_POINTS(Y6, Y7, Y8)
	CLIP_ALL
	DECQ CX
	JNZ  loop
	VZEROUPPER
	RET

#define AXIS (4*const_MaxPoints)

// func insidePointsAVX2(axes *[3][MaxPoints]float32, words int, planes *drawq.Plane, n int, out *uint64)
TEXT ·insidePointsAVX2(SB), NOSPLIT, $0-40
	MOVQ axes+0(FP), SI
	MOVQ words+8(FP), CX
	MOVQ planes+16(FP), R8
	MOVQ n+24(FP), R9
	MOVQ out+32(FP), DI
	BEGIN_PLANES

loop:
	VMOVUPS (SI), Y3
	VMOVUPS AXIS(SI), Y4
	VMOVUPS (2*AXIS)(SI), Y5
	VMOVUPS 32(SI), Y6
	VMOVUPS (AXIS+32)(SI), Y7
	VMOVUPS (2*AXIS+32)(SI), Y8
	ADDQ    $64, SI
	CLIP_ALL
	DECQ    CX
	JNZ     loop
	VZEROUPPER
	RET
