//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "load_amd64.h"

// Each loop takes four lanes at a time, with their offset in AX.
#define NEXT(loop) \
	ADDQ $32, AX;  \
	CMPQ AX, $512; \
	JB   loop

// Shifts a mask of four bits from DX into the top of R8. After 16, the first is at the bottom.
#define COLLECT \
	SHRQ $4, R8;  \
	SHLQ $60, DX; \
	ORQ  DX, R8

// Widens 64 values of four bytes, from SI with the stride BX, to DI. In the case of stride 8, the
// second load starts 4 bytes early, so that it ends with the last value.
#define WIDEN(CONVERT) \
	LEAQ       (BX)(BX*2), CX;            \
	XORL       AX, AX;                    \
	CMPQ       BX, $4;                    \
	JE         packed;                    \
	CMPQ       BX, $8;                    \
	JE         alternate;                 \
strided:                                  \
	PREFETCHT0 AHEAD(SI);                 \
	VMOVSS     (SI), X0;                  \
	VINSERTPS  $0x10, (SI)(BX*1), X0, X0; \
	VINSERTPS  $0x20, (SI)(BX*2), X0, X0; \
	VINSERTPS  $0x30, (SI)(CX*1), X0, X0; \
	CONVERT    X0, Y0;                    \
	VMOVUPD    Y0, (DI)(AX*1);            \
	LEAQ       (SI)(BX*4), SI;            \
	NEXT(strided);                        \
	JMP        done;                      \
packed:                                   \
	PREFETCHT0 AHEAD(SI);                 \
	CONVERT    (SI), Y0;                  \
	VMOVUPD    Y0, (DI)(AX*1);            \
	ADDQ       $16, SI;                   \
	NEXT(packed);                         \
	JMP        done;                      \
alternate:                                \
	PREFETCHT0 AHEAD(SI);                 \
	VMOVUPS    (SI), X0;                  \
	VSHUFPS    $0xD8, 12(SI), X0, X0;     \
	CONVERT    X0, Y0;                    \
	VMOVUPD    Y0, (DI)(AX*1);            \
	ADDQ       $32, SI;                   \
	NEXT(alternate);                      \
done:                                     \
	VZEROUPPER

// func loadSinglesAVX2(out *Lanes, values ecs.Column)
TEXT ·loadSinglesAVX2(SB), NOSPLIT, $0-24
	MOVQ out+0(FP), DI
	MOVQ values_Base+8(FP), SI
	MOVQ values_Stride+16(FP), BX
	WIDEN(VCVTPS2PD)
	RET

// func loadInt32sAVX2(out *Lanes, values ecs.Column)
TEXT ·loadInt32sAVX2(SB), NOSPLIT, $0-24
	MOVQ out+0(FP), DI
	MOVQ values_Base+8(FP), SI
	MOVQ values_Stride+16(FP), BX
	WIDEN(VCVTDQ2PD)
	RET

// func loadDoublesAVX2(out *Lanes, values ecs.Column)
TEXT ·loadDoublesAVX2(SB), NOSPLIT, $0-24
	MOVQ out+0(FP), DI
	MOVQ values_Base+8(FP), SI
	MOVQ values_Stride+16(FP), BX
	LEAQ (BX)(BX*2), CX
	XORL AX, AX

loop:
	PREFETCHT0  AHEAD(SI)
	VMOVSD      (SI), X0
	VMOVHPD     (SI)(BX*1), X0, X0
	VMOVSD      (SI)(BX*2), X1
	VMOVHPD     (SI)(CX*1), X1, X1
	VINSERTF128 $1, X1, Y0, Y0
	VMOVUPD     Y0, (DI)(AX*1)
	LEAQ        (SI)(BX*4), SI
	NEXT(loop)
	VZEROUPPER
	RET

#define COMPUTE(loop, OP) \
loop:                          \
	VMOVUPD (SI)(AX*1), Y0;     \
	OP      (BX)(AX*1), Y0, Y0; \
	VMOVUPD Y0, (DI)(AX*1);     \
	NEXT(loop);                 \
	VZEROUPPER;                 \
	RET

// func computeAVX2(out, a, b *Lanes, op int)
TEXT ·computeAVX2(SB), NOSPLIT, $0-32
	MOVQ out+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), BX
	MOVQ op+24(FP), CX
	XORL AX, AX
	CMPQ CX, $1
	JE   subtract
	CMPQ CX, $2
	JE   multiply
	CMPQ CX, $3
	JE   divide
	JA   mask
	COMPUTE(add, VADDPD)
	COMPUTE(subtract, VSUBPD)
	COMPUTE(multiply, VMULPD)
	COMPUTE(divide, VDIVPD)
	COMPUTE(mask, VANDPD)

#define COMPARE(loop, PREDICATE) \
loop:                                        \
	VMOVUPD   (SI)(AX*1), Y0;                 \
	VCMPPD    $PREDICATE, (BX)(AX*1), Y0, Y0; \
	VMOVMSKPD Y0, DX;                         \
	COLLECT;                                  \
	NEXT(loop);                               \
	JMP       done

// func compareAVX2(a, b *Lanes, op int) uint64
TEXT ·compareAVX2(SB), NOSPLIT, $0-32
	MOVQ a+0(FP), SI
	MOVQ b+8(FP), BX
	XORL AX, AX
	XORL R8, R8
	CMPQ op+16(FP), $1
	JE   atMost
	JA   equal
	COMPARE(less, 0x11)
	COMPARE(atMost, 0x12)
	COMPARE(equal, 0x00)

done:
	MOVQ R8, ret+24(FP)
	VZEROUPPER
	RET

// Leaves the result for all four lanes of a vector in its lowest.
#define REDUCE(OP, Y, X) \
	VEXTRACTF128 $1, Y, X7; \
	OP           X7, X, X;  \
	VPERMILPD    $1, X, X7; \
	OP           X7, X, X

// func extremesAVX2(l *Lanes) (lo, hi float64, finite bool)
TEXT ·extremesAVX2(SB), NOSPLIT, $0-25
	MOVQ    l+0(FP), SI
	VMOVUPD (SI), Y1
	VMOVUPD Y1, Y2
	VXORPD  Y3, Y3, Y3
	XORL    AX, AX

loop:
	VMOVUPD (SI)(AX*1), Y0
	VMINPD  Y0, Y1, Y1
	VMAXPD  Y0, Y2, Y2
	VSUBPD  Y0, Y0, Y0     // 0, or else a NaN
	VORPD   Y0, Y3, Y3
	NEXT(loop)
	REDUCE(VMINPD, Y1, X1)
	REDUCE(VMAXPD, Y2, X2)
	VMOVSD  X1, lo+8(FP)
	VMOVSD  X2, hi+16(FP)
	VPTEST  Y3, Y3
	SETEQ   finite+24(FP)
	VZEROUPPER
	RET

// func spreadAVX2(l *Lanes, b *Bins, out *[LaneCount]int32) (sum float64, unsure uint64)
TEXT ·spreadAVX2(SB), NOSPLIT, $0-40
	MOVQ         l+0(FP), SI
	MOVQ         b+8(FP), BX
	MOVQ         out+16(FP), DI
	VBROADCASTSD Bins_Lo(BX), Y8
	VBROADCASTSD Bins_PerUnit(BX), Y9
	VBROADCASTSD Bins_Most(BX), Y10
	VBROADCASTSD Bins_Margin(BX), Y11
	MOVQ         $0x3fe0000000000000, AX // 0.5
	VMOVQ        AX, X12
	VBROADCASTSD X12, Y12
	VXORPD       Y3, Y3, Y3
	XORL         AX, AX
	XORL         R8, R8

loop:
	VMOVUPD     (SI)(AX*1), Y0
	VADDPD      Y0, Y3, Y3
	VSUBPD      Y8, Y0, Y0
	VMULPD      Y9, Y0, Y0
	VMAXPD      Y12, Y0, Y0
	VMINPD      Y10, Y0, Y0
	VADDPD      Y11, Y0, Y1
	VSUBPD      Y11, Y0, Y0
	VCVTTPD2DQY Y0, X0
	VCVTTPD2DQY Y1, X1
	VMOVDQU     X0, (DI)
	VPCMPGTD    X0, X1, X1
	VMOVMSKPS   X1, DX
	COLLECT
	ADDQ        $16, DI
	NEXT(loop)
	REDUCE(VADDPD, Y3, X3)
	VMOVSD      X3, sum+24(FP)
	MOVQ        R8, unsure+32(FP)
	VZEROUPPER
	RET
