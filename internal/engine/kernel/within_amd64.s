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
#define SQUARE(FROM1, FROM2, ORDER, CENTER, V) \
	VBLENDPS $FROM1, Y1, Y0, V; \
	VBLENDPS $FROM2, Y2, V, V;  \
	VPERMPS  V, ORDER, V;       \
	VSUBPS   CENTER, V, V;      \
	VMULPS   V, V, V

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
	LANES(0x0502070401060300, X12, Y12)
	LANES(0x0603000502070401, X13, Y13)
	LANES(0x0704010603000502, X14, Y14)

loop:
	PREFETCHT0 AHEAD(SI)
	PREFETCHT0 (AHEAD+64)(SI)
	VMOVUPS    (SI), Y0
	VMOVUPS    32(SI), Y1
	VMOVUPS    64(SI), Y2
	SQUARE(0x92, 0x24, Y12, Y8, Y3)
	SQUARE(0x24, 0x49, Y13, Y9, Y4)
	SQUARE(0x49, 0x92, Y14, Y10, Y5)
	VADDPS     Y4, Y3, Y3
	VADDPS     Y5, Y3, Y3
	VCMPPS     $0x12, Y11, Y3, Y3 // at most, and not NaN
	VMOVMSKPS  Y3, AX
	MOVB       AX, (DI)
	INCQ       DI
	ADDQ       $96, SI
	DECQ       CX
	JNZ        loop
	VZEROUPPER
	RET
