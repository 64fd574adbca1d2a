//go:build !purego

#include "textflag.h"

// func prefetchAVX2(values ecs.Column, rows *uint32, n int)
TEXT ·prefetchAVX2(SB), NOSPLIT, $0-32
	MOVQ values_Base+0(FP), SI
	MOVQ values_Stride+8(FP), BX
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

// func prefetchEachAVX2(addresses ecs.Column, n int)
TEXT ·prefetchEachAVX2(SB), NOSPLIT, $0-24
	MOVQ addresses_Base+0(FP), SI
	MOVQ addresses_Stride+8(FP), BX
	MOVQ n+16(FP), CX

loop:
	MOVQ       (SI), AX
	PREFETCHT0 (AX)
	ADDQ       BX, SI
	DECQ       CX
	JNZ        loop
	RET

// func scatterAVX2(dst, src *drawq.Item, offsets, counts *uint32, n int)
TEXT ·scatterAVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), BX
	MOVQ src+8(FP), SI
	MOVQ offsets+16(FP), DX
	MOVQ counts+24(FP), R9
	MOVQ n+32(FP), R8

run:
	MOVL (DX), DI
	MOVL (R9), CX
	SHLQ $6, DI
	ADDQ BX, DI

line:
	VMOVDQU  (SI), Y0
	VMOVDQU  32(SI), Y1
	VMOVNTDQ Y0, (DI)
	VMOVNTDQ Y1, 32(DI)
	ADDQ     $64, SI
	ADDQ     $64, DI
	DECQ     CX
	JNZ      line
	ADDQ     $4, DX
	ADDQ     $4, R9
	DECQ     R8
	JNZ      run
	VZEROUPPER
	RET

// func fenceAVX2()
TEXT ·fenceAVX2(SB), NOSPLIT, $0-0
	SFENCE
	RET
