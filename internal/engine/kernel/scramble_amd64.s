//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "load_amd64.h"

// Tests 8 rows. Y8 and Y9 are the multipliers, and Y10 is the limit.
#define SCRAMBLED(LOAD) \
	LOAD(Y0);              \
	VPMULLD   Y8, Y0, Y0;  \
	VPSRLD    $15, Y0, Y1; \
	VPXOR     Y1, Y0, Y0;  \
	VPMULLD   Y9, Y0, Y0;  \
	VPMINUD   Y10, Y0, Y1; \
	VPCMPEQD  Y1, Y0, Y0;  \
	VMOVMSKPS Y0, AX;      \
	MOVB      AX, (DI);    \
	INCQ      DI

#define BROADCAST(VALUE, X, Y) \
	MOVL         VALUE, AX; \
	VMOVD        AX, X;     \
	VPBROADCASTD X, Y

// func matchScrambledAVX2(values ecs.Column, words int, limit uint32, out *Bits)
TEXT ·matchScrambledAVX2(SB), NOSPLIT, $0-40
	MOVQ values_Base+0(FP), SI
	MOVQ values_Stride+8(FP), BX
	MOVQ words+16(FP), CX
	MOVQ out+32(FP), DI
	SHLQ $2, CX
	BROADCAST($const_scrambleFirst, X8, Y8)
	BROADCAST($const_scrambleSecond, X9, Y9)
	MOVL limit+24(FP), DX
	BROADCAST(DX, X10, Y10)

	CMPQ BX, $4
	JEQ  packed
	BEGIN_GATHER

gather:
	SCRAMBLED(LOAD_GATHER)
	SCRAMBLED(LOAD_GATHER)
	DECQ CX
	JNZ  gather
	VZEROUPPER
	RET

packed:
	PREFETCHT0 AHEAD(SI)
	SCRAMBLED(LOAD_PACKED)
	SCRAMBLED(LOAD_PACKED)
	DECQ       CX
	JNZ        packed
	VZEROUPPER
	RET
