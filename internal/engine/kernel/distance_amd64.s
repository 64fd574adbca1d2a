//go:build !purego

#include "textflag.h"
#include "load_amd64.h"

// Four rows of differences fill three vectors. Each axis is collected as in within_amd64.s.

#define SQUARES(at, squares) \
	VCVTPS2PD at(SI), squares; \
	VCVTPS2PD at(DX), Y3;      \
	VSUBPD    Y3, squares, squares; \
	VMULPD    squares, squares, squares

#define AXIS(second, third, order, axis) \
	VBLENDPD $second, Y1, Y0, axis;  \
	VBLENDPD $third, Y2, axis, axis; \
	VPERMPD  $order, axis, axis

// func squaredDistancesAVX2(out *Lanes, a, b *float32, n int)
TEXT ·squaredDistancesAVX2(SB), NOSPLIT, $0-32
	MOVQ out+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), DX
	MOVQ n+24(FP), CX

loop:
	PREFETCHT0 AHEAD(SI)
	PREFETCHT0 AHEAD(DX)
	SQUARES(0, Y0)
	SQUARES(16, Y1)
	SQUARES(32, Y2)
	AXIS(0x4, 0x2, 0x6c, Y3)
	AXIS(0x9, 0x4, 0xb1, Y4)
	AXIS(0x2, 0x9, 0xc6, Y5)
	VADDPD     Y4, Y3, Y3
	VADDPD     Y5, Y3, Y3
	VMOVUPD    Y3, (DI)
	ADDQ       $48, SI
	ADDQ       $48, DX
	ADDQ       $32, DI
	SUBQ       $4, CX
	JNZ        loop
	VZEROUPPER
	RET
