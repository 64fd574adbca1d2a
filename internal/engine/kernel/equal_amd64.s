//go:build !purego

#include "textflag.h"

// LINE compares the next 64 bytes, and shifts a bit for each of their rows into the top of DX.
#define LINE(COMPARE, MASK, perVector) \
	PREFETCHT0 2048(SI)               \
	PREFETCHT0 2048(DI)               \
	VMOVDQU    (SI), Y0               \
	VMOVDQU    32(SI), Y1             \
	COMPARE    (DI), Y0, Y0           \
	COMPARE    32(DI), Y1, Y1         \
	MASK       Y0, AX                 \
	MASK       Y1, BX                 \
	SHLQ       $(64-2*perVector), AX  \
	SHLQ       $(64-perVector), BX    \
	SHRQ       $(2*perVector), DX     \
	ORQ        BX, AX                 \
	ORQ        AX, DX                 \
	ADDQ       $64, SI                \
	ADDQ       $64, DI

// func narrowToEqual32AVX2(rows []uint64, a, b *byte)
TEXT ·narrowToEqual32AVX2(SB), NOSPLIT, $0-40
	MOVQ rows_base+0(FP), R8
	MOVQ rows_len+8(FP), CX
	MOVQ a+24(FP), SI
	MOVQ b+32(FP), DI

word:
	XORL DX, DX
	MOVL $4, R9

line:
	LINE(VPCMPEQD, VMOVMSKPS, 8)
	DECL R9
	JNZ  line

	ANDQ DX, (R8)
	ADDQ $8, R8
	DECQ CX
	JNZ  word
	VZEROUPPER
	RET

// func narrowToEqual64AVX2(rows []uint64, a, b *byte)
TEXT ·narrowToEqual64AVX2(SB), NOSPLIT, $0-40
	MOVQ rows_base+0(FP), R8
	MOVQ rows_len+8(FP), CX
	MOVQ a+24(FP), SI
	MOVQ b+32(FP), DI

word:
	XORL DX, DX
	MOVL $8, R9

line:
	LINE(VPCMPEQQ, VMOVMSKPD, 4)
	DECL R9
	JNZ  line

	ANDQ DX, (R8)
	ADDQ $8, R8
	DECQ CX
	JNZ  word
	VZEROUPPER
	RET
