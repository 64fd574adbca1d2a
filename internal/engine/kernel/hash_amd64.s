//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// How far ahead to prefetch. The hardware's own prefetcher stops at every page.
#define AHEAD 2048

// func addTermPrefetching(sums []uint64, t *Term, rows ecs.Column)
TEXT ·addTermPrefetching(SB), NOSPLIT, $0-48
	MOVQ sums_base+0(FP), DI
	MOVQ sums_len+8(FP), CX
	MOVQ t+24(FP), AX
	MOVQ rows_Base+32(FP), SI
	MOVQ rows_Stride+40(FP), BX

	// SI is at word a, and word b is R8 bytes further. CX counts up to 0.
	MOVQ (Term_B+Word_Offset)(AX), R8
	SUBQ (Term_A+Word_Offset)(AX), R8
	ADDQ (Term_A+Word_Offset)(AX), SI
	MOVQ (Term_A+Word_Mask)(AX), R9
	MOVQ (Term_A+Word_Key)(AX), R10
	MOVQ (Term_B+Word_Mask)(AX), R11
	MOVQ (Term_B+Word_Key)(AX), R12
	LEAQ (DI)(CX*8), DI
	NEGQ CX

	TESTQ R11, R11
	JZ    oneWord

	PCALIGN $32

twoWords:
	PREFETCHT0 AHEAD(SI)
	MOVQ       (SI), AX
	MOVQ       (SI)(R8*1), DX
	ANDQ       R9, AX
	ANDQ       R11, DX
	XORQ       R10, AX
	XORQ       R12, DX
	MULQ       DX
	XORQ       DX, AX
	ADDQ       AX, (DI)(CX*8)
	ADDQ       BX, SI
	INCQ       CX
	JNZ        twoWords
	RET

	PCALIGN $32

oneWord:
	PREFETCHT0 AHEAD(SI)
	MOVQ       (SI), AX
	ANDQ       R9, AX
	XORQ       R10, AX
	MULQ       R12
	XORQ       DX, AX
	ADDQ       AX, (DI)(CX*8)
	ADDQ       BX, SI
	INCQ       CX
	JNZ        oneWord
	RET
