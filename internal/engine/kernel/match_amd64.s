//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "load_amd64.h"

// AVX2 compares only signed numbers, so Lo and Span are biased by the top bit. The comparison
// then finds the rows that fail, and the bits are inverted on the way out.
//
// Y8 Flip, Y9 Mask, Y10 Lo, Y11 Span

#define FAILS32(V) \
	VPSRAD   $31, V, Y4; \
	VPAND    Y8, Y4, Y4; \
	VPXOR    Y4, V, V;   \
	VPAND    Y9, V, V;   \
	VPSUBD   Y10, V, V;  \
	VPCMPGTD Y11, V, V

// The same with no Flip and a full Mask, as for a range of UIDs.
#define OUTSIDE32(V) \
	VPSUBD   Y10, V, V; \
	VPCMPGTD Y11, V, V

// Tests 32 rows. Packing works within 128-bit halves; Y12 puts the rows back in order.
#define MATCH32(LOAD, FAILS) \
	LOAD(Y0); FAILS(Y0);    \
	LOAD(Y1); FAILS(Y1);    \
	LOAD(Y2); FAILS(Y2);    \
	LOAD(Y3); FAILS(Y3);    \
	VPACKSSDW Y1, Y0, Y0;   \
	VPACKSSDW Y3, Y2, Y2;   \
	VPACKSSWB Y2, Y0, Y0;   \
	VPERMD    Y0, Y12, Y0;  \
	VPMOVMSKB Y0, AX;       \
	NOTL      AX;           \
	MOVL      AX, (DI);     \
	ADDQ      $4, DI

// func match32AVX2(values ecs.Column, words int, r *Range, out *Bits, ahead uintptr)
TEXT ·match32AVX2(SB), NOSPLIT, $0-48
	MOVQ ahead+40(FP), R8
	MOVQ values_Base+0(FP), SI
	MOVQ values_Stride+8(FP), BX
	MOVQ words+16(FP), CX
	MOVQ r+24(FP), DX
	MOVQ out+32(FP), DI
	SHLQ $1, CX

	VPCMPEQD     Y0, Y0, Y0
	VPSLLD       $31, Y0, Y0
	VPBROADCASTD Range_Flip(DX), Y8
	VPBROADCASTD Range_Mask(DX), Y9
	VPBROADCASTD Range_Lo(DX), Y10
	VPBROADCASTD Range_Span(DX), Y11
	VPXOR        Y0, Y10, Y10
	VPXOR        Y0, Y11, Y11
	LANES(0x0703060205010400, X12, Y12)

	CMPQ BX, $4
	JEQ  packed
	CMPQ BX, $8
	JEQ  alternate
	BEGIN_GATHER

gather:
	MATCH32(LOAD_GATHER, FAILS32)
	DECQ CX
	JNZ  gather
	VZEROUPPER
	RET

alternate:
	MATCH32(LOAD_ALTERNATE, FAILS32)
	DECQ CX
	JNZ  alternate
	VZEROUPPER
	RET

packed:
	MOVL Range_Mask(DX), AX
	NOTL AX
	ORL  Range_Flip(DX), AX
	JNZ  masked

plain:
	PREFETCHT0 AHEAD(SI)(R8*1)
	PREFETCHT0 (AHEAD+64)(SI)(R8*1)
	MATCH32(LOAD_PACKED, OUTSIDE32)
	DECQ       CX
	JNZ        plain
	VZEROUPPER
	RET

masked:
	PREFETCHT0 AHEAD(SI)(R8*1)
	PREFETCHT0 (AHEAD+64)(SI)(R8*1)
	MATCH32(LOAD_PACKED, FAILS32)
	DECQ       CX
	JNZ        masked
	VZEROUPPER
	RET

// Y12 is zero.
#define FAILS64(V, BITS) \
	VPCMPGTQ  V, Y12, Y4; \
	VPAND     Y8, Y4, Y4; \
	VPXOR     Y4, V, V;   \
	VPAND     Y9, V, V;   \
	VPSUBQ    Y10, V, V;  \
	VPCMPGTQ  Y11, V, V;  \
	VMOVMSKPD V, BITS

#define GATHER64(V) \
	PREFETCH_ROWS;                  \
	VPCMPEQD   Y14, Y14, Y14;       \
	VPXOR      V, V, V;             \
	VPGATHERDQ Y14, (SI)(X15*1), V; \
	LEAQ       (SI)(BX*4), SI

// Tests 8 rows.
#define MATCH64(LOAD) \
	LOAD(Y0); FAILS64(Y0, AX); \
	LOAD(Y1); FAILS64(Y1, DX); \
	SHLL $4, DX;               \
	ORL  DX, AX;               \
	NOTL AX;                   \
	MOVB AX, (DI);             \
	INCQ DI

// func match64AVX2(values ecs.Column, words int, r *Range, out *Bits)
TEXT ·match64AVX2(SB), NOSPLIT, $0-40
	MOVQ values_Base+0(FP), SI
	MOVQ values_Stride+8(FP), BX
	MOVQ words+16(FP), CX
	MOVQ r+24(FP), DX
	MOVQ out+32(FP), DI
	SHLQ $3, CX

	VPCMPEQD     Y0, Y0, Y0
	VPSLLQ       $63, Y0, Y0
	VPBROADCASTQ Range_Flip(DX), Y8
	VPBROADCASTQ Range_Mask(DX), Y9
	VPBROADCASTQ Range_Lo(DX), Y10
	VPBROADCASTQ Range_Span(DX), Y11
	VPXOR        Y0, Y10, Y10
	VPXOR        Y0, Y11, Y11
	VPXOR        Y12, Y12, Y12

	CMPQ BX, $8
	JEQ  packed
	BEGIN_GATHER

gather:
	MATCH64(GATHER64)
	DECQ CX
	JNZ  gather
	VZEROUPPER
	RET

packed:
	PREFETCHT0 AHEAD(SI)
	MATCH64(LOAD_PACKED)
	DECQ       CX
	JNZ        packed
	VZEROUPPER
	RET
