//go:build !purego

#include "textflag.h"

// func prefetchAVX2(values unsafe.Pointer, stride uintptr, rows *uint32, n int)
TEXT ·prefetchAVX2(SB), NOSPLIT, $0-32
	MOVQ values+0(FP), SI
	MOVQ stride+8(FP), BX
	MOVQ rows+16(FP), DX
	MOVQ n+24(FP), CX

loop:
	MOVL       (DX), AX
	IMULQ      BX, AX
	PREFETCHT0 (SI)(AX*1)
	ADDQ       $4, DX
	DECQ       CX
	JNZ        loop
	RET

// func streamAVX2(dst, src unsafe.Pointer, lines int)
TEXT ·streamAVX2(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ lines+16(FP), CX

loop:
	VMOVDQU  (SI), Y0
	VMOVDQU  32(SI), Y1
	VMOVNTDQ Y0, (DI)
	VMOVNTDQ Y1, 32(DI)
	ADDQ     $64, SI
	ADDQ     $64, DI
	DECQ     CX
	JNZ      loop
	VZEROUPPER
	RET

// func fenceAVX2()
TEXT ·fenceAVX2(SB), NOSPLIT, $0-0
	SFENCE
	RET
