#include "textflag.h"

// func readAVX2(memory, ahead *byte, blocks int) uint64
TEXT ·readAVX2(SB), NOSPLIT, $0-32
	MOVQ  memory+0(FP), SI
	MOVQ  ahead+8(FP), BX
	MOVQ  blocks+16(FP), CX
	SUBQ  SI, BX
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1

loop:
	PREFETCHT0 (SI)(BX*1)
	PREFETCHT0 64(SI)(BX*1)
	VPXOR      (SI), Y0, Y0
	VPXOR      32(SI), Y1, Y1
	VPXOR      64(SI), Y0, Y0
	VPXOR      96(SI), Y1, Y1
	ADDQ       $128, SI
	DECQ       CX
	JNZ        loop

	VPXOR        Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPXOR        X1, X0, X0
	VPEXTRQ      $1, X0, AX
	VMOVQ        X0, DX
	XORQ         DX, AX
	MOVQ         AX, ret+24(FP)
	VZEROUPPER
	RET

// func writeAVX2(words *uint64, blocks int, word uint64)
TEXT ·writeAVX2(SB), NOSPLIT, $0-24
	MOVQ         words+0(FP), DI
	MOVQ         blocks+8(FP), CX
	VPBROADCASTQ word+16(FP), Y0

loop:
	VMOVNTDQ Y0, (DI)
	VMOVNTDQ Y0, 32(DI)
	VMOVNTDQ Y0, 64(DI)
	VMOVNTDQ Y0, 96(DI)
	ADDQ     $128, DI
	DECQ     CX
	JNZ      loop
	SFENCE
	VZEROUPPER
	RET
