//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "load_amd64.h"

// Each adds the term of one row to SUM. R9 and R10 are the mask and the key of word a, and R11 and R15 those of b.
#define TWO_WORDS(A, B, SUM) \
	MOVQ A, AX;   \
	MOVQ B, DX;   \
	ANDQ R9, AX;  \
	ANDQ R11, DX; \
	XORQ R10, AX; \
	XORQ R15, DX; \
	MULQ DX;      \
	XORQ DX, AX;  \
	ADDQ AX, SUM

#define ONE_WORD(A, SUM) \
	MOVQ A, AX;   \
	ANDQ R9, AX;  \
	XORQ R10, AX; \
	MULQ R15;     \
	XORQ DX, AX;  \
	ADDQ AX, SUM

// func addTermPrefetching(sums []uint64, t *Term, rows ecs.Column)
TEXT ·addTermPrefetching(SB), NOSPLIT, $0-48
	MOVQ sums_base+0(FP), DI
	MOVQ sums_len+8(FP), CX
	MOVQ t+24(FP), AX
	MOVQ rows_Base+32(FP), SI
	MOVQ rows_Stride+40(FP), BX

	// SI is at word a, and R8 at word b. CX is the end of the sums.
	MOVQ SI, R8
	ADDQ (Term_A+Word_Offset)(AX), SI
	ADDQ (Term_B+Word_Offset)(AX), R8
	MOVQ (Term_A+Word_Mask)(AX), R9
	MOVQ (Term_A+Word_Key)(AX), R10
	MOVQ (Term_B+Word_Mask)(AX), R11
	MOVQ (Term_B+Word_Key)(AX), R15
	LEAQ (DI)(CX*8), CX
	BEGIN_ROWS

	TESTQ R11, R11
	JZ    oneWord

	PCALIGN $32

twoWords:
	PREFETCH_ROWS
	TWO_WORDS((SI), (R8), (DI))
	TWO_WORDS((SI)(BX*1), (R8)(BX*1), 8(DI))
	TWO_WORDS((SI)(BX*2), (R8)(BX*2), 16(DI))
	TWO_WORDS((SI)(R13*1), (R8)(R13*1), 24(DI))
	LEAQ (SI)(BX*4), SI
	LEAQ (R8)(BX*4), R8
	ADDQ $32, DI
	CMPQ DI, CX
	JB   twoWords
	RET

	PCALIGN $32

oneWord:
	PREFETCH_ROWS
	ONE_WORD((SI), (DI))
	ONE_WORD((SI)(BX*1), 8(DI))
	ONE_WORD((SI)(BX*2), 16(DI))
	ONE_WORD((SI)(R13*1), 24(DI))
	LEAQ (SI)(BX*4), SI
	ADDQ $32, DI
	CMPQ DI, CX
	JB   oneWord
	RET
