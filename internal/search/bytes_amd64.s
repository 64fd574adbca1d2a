//go:build !purego

#include "textflag.h"

// The offsets in a kernel.Range, which bytes_amd64.go checks.
#define MASK 8
#define LO   16
#define SPAN 24

// An unsigned x is at most Span if it is the minimum of the two.
#define MATCH(AT, OUT) \
	VPAND     AT(SI), Y8, Y0; \
	VPSUBB    Y9, Y0, Y0;     \
	VPMINUB   Y10, Y0, Y1;    \
	VPCMPEQB  Y0, Y1, Y0;     \
	VPMOVMSKB Y0, AX;         \
	MOVL      AX, OUT(DI)

// func matchBytesAVX2(values unsafe.Pointer, words int, r *kernel.Range, out *kernel.Bits)
TEXT ·matchBytesAVX2(SB), NOSPLIT, $0-32
	MOVQ values+0(FP), SI
	MOVQ words+8(FP), CX
	MOVQ r+16(FP), DX
	MOVQ out+24(FP), DI

	VPBROADCASTB MASK(DX), Y8
	VPBROADCASTB LO(DX), Y9
	VPBROADCASTB SPAN(DX), Y10

loop:
	PREFETCHT0 2048(SI)
	MATCH(0, 0)
	MATCH(32, 4)
	ADDQ       $64, SI
	ADDQ       $8, DI
	DECQ       CX
	JNZ        loop
	VZEROUPPER
	RET
