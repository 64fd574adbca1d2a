//go:build !purego

#include "textflag.h"

// This does not branch on whether a group has changed, which is often unpredictable. The store for an
// unchanged group is redirected to the stack, so that the group's cache line stays clean.
//
// func packAVX2(masks []byte, words, before, now *byte, orders *laneOrders) int
TEXT ·packAVX2(SB), NOSPLIT, $32-64
	MOVQ  masks_base+0(FP), R8
	MOVQ  masks_len+8(FP), CX
	MOVQ  words+24(FP), DI
	MOVQ  before+32(FP), BX
	MOVQ  now+40(FP), SI
	MOVQ  orders+48(FP), R9
	LEAQ  nowhere-32(SP), R10
	VPXOR Y4, Y4, Y4

group:
	PREFETCHT0 2048(SI)
	PREFETCHT0 2048(BX)
	VMOVDQU    (SI), Y0
	VPXOR      (BX), Y0, Y1
	VPCMPEQD   Y4, Y1, Y2
	VMOVMSKPS  Y2, AX
	MOVQ       BX, DX
	XORL       $0xff, AX
	CMOVQEQ    R10, DX
	VMOVDQU    Y0, (DX)
	MOVB       AX, (R8)
	VPMOVZXBD  (R9)(AX*8), Y3
	VPERMD     Y1, Y3, Y1
	VMOVDQU    Y1, (DI)
	POPCNTL    AX, AX
	LEAQ       (DI)(AX*4), DI
	ADDQ       $32, SI
	ADDQ       $32, BX
	INCQ       R8
	DECQ       CX
	JNZ        group

	SUBQ words+24(FP), DI
	MOVQ DI, ret+56(FP)
	VZEROUPPER
	RET

// This takes 32 masks at a time, and visits those that are not zero. It stops when fewer than 32 masks
// are left, or when loading eight words would read past the end of words.
//
// func unpackAVX2(dst *byte, masks, words []byte, orders *laneOrders) (done, used int)
TEXT ·unpackAVX2(SB), NOSPLIT, $0-80
	MOVQ  dst+0(FP), DI
	MOVQ  masks_base+8(FP), R8
	MOVQ  masks_len+16(FP), R10
	ANDQ  $~31, R10
	MOVQ  words_base+32(FP), SI
	MOVQ  words_len+40(FP), R11
	SUBQ  $32, R11
	MOVQ  orders+56(FP), R9
	XORL  CX, CX                 // masks done
	XORL  R12, R12               // bytes of words used
	VPXOR Y4, Y4, Y4

batch:
	VPCMPEQB  (R8)(CX*1), Y4, Y0
	VPMOVMSKB Y0, BX
	XORL      $-1, BX
	JZ        next

group:
	BSFL      BX, DX
	ADDQ      CX, DX
	CMPQ      R12, R11
	JGT       short
	MOVBLZX   (R8)(DX*1), AX
	SHLQ      $5, DX
	PREFETCHT0 2048(DI)(DX*1)
	VPMOVSXBD (R9)(AX*8), Y1
	VPERMD    (SI)(R12*1), Y1, Y2
	VPSRAD    $31, Y1, Y1
	VPANDN    Y2, Y1, Y2
	VPXOR     (DI)(DX*1), Y2, Y2
	VMOVDQU   Y2, (DI)(DX*1)
	POPCNTL   AX, AX
	LEAQ      (R12)(AX*4), R12
	LEAL      -1(BX), AX
	ANDL      AX, BX
	JNZ       group

next:
	ADDQ $32, CX
	CMPQ CX, R10
	JLT  batch
	MOVQ CX, DX

short:
	MOVQ DX, done+64(FP)
	MOVQ R12, used+72(FP)
	VZEROUPPER
	RET
