//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "load_amd64.h"

// An unsigned x is at most Span if it is the minimum of the two.
#define MATCH(AT, OUT) \
	VPAND     AT(SI), Y8, Y0; \
	VPSUBB    Y9, Y0, Y0;     \
	VPMINUB   Y10, Y0, Y1;    \
	VPCMPEQB  Y0, Y1, Y0;     \
	VPMOVMSKB Y0, AX;         \
	MOVL      AX, OUT(DI)

// func matchBytesAVX2(values ecs.Column, words int, r *Range, out *Bits)
TEXT ·matchBytesAVX2(SB), NOSPLIT, $0-40
	MOVQ values_Base+0(FP), SI
	MOVQ words+16(FP), CX
	MOVQ r+24(FP), DX
	MOVQ out+32(FP), DI

	VPBROADCASTB Range_Mask(DX), Y8
	VPBROADCASTB Range_Lo(DX), Y9
	VPBROADCASTB Range_Span(DX), Y10

loop:
	PREFETCHT0 (2*AHEAD)(SI) // a block takes so little time that AHEAD would not cover the gap to the next
	MATCH(0, 0)
	MATCH(32, 4)
	ADDQ       $64, SI
	ADDQ       $8, DI
	DECQ       CX
	JNZ        loop
	VZEROUPPER
	RET
