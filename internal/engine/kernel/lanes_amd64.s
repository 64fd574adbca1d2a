//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "load_amd64.h"

// Each iteration takes a group of eight lanes, starting at lane AX. A loop ends once it has done at
// least R8 lanes.
#define NEXT(loop) \
	ADDQ $8, AX; \
	CMPQ AX, R8; \
	JB   loop

// The halves of the group, in the lanes at R.
#define LOW(R) (R)(AX*8)
#define HIGH(R) 32(R)(AX*8)

// Loads four values of four bytes from SI, after BEGIN_ROWS.
#define STRIDED(X) \
	PREFETCH_ROWS;                      \
	VMOVSS     (SI), X;                 \
	VINSERTPS  $0x10, (SI)(BX*1), X, X; \
	VINSERTPS  $0x20, (SI)(BX*2), X, X; \
	VINSERTPS  $0x30, (SI)(R13*1), X, X; \
	LEAQ       (SI)(BX*4), SI

// Two things to do with a group in Y0 and Y1: store it in the lanes at DI, or add it to Y2 and Y3.
#define STORE_GROUP      \
	VMOVUPD Y0, LOW(DI); \
	VMOVUPD Y1, HIGH(DI)

#define ADD_GROUP      \
	VADDPD Y0, Y2, Y2; \
	VADDPD Y1, Y3, Y3

// Widens values of four bytes, from SI with the stride BX, and gives each group to USE. In the case of
// stride 8, each second load starts 4 bytes early, so that it ends with a value.
#define WIDEN(CONVERT, USE) \
	BEGIN_ROWS;                       \
	XORL       AX, AX;                \
	CMPQ       BX, $4;                \
	JE         packed;                \
	CMPQ       BX, $8;                \
	JE         alternate;             \
strided:                              \
	STRIDED(X0);                      \
	STRIDED(X1);                      \
	CONVERT    X0, Y0;                \
	CONVERT    X1, Y1;                \
	USE;                              \
	NEXT(strided);                    \
	JMP        done;                  \
packed:                               \
	PREFETCHT0 AHEAD(SI);             \
	CONVERT    (SI), Y0;              \
	CONVERT    16(SI), Y1;            \
	USE;                              \
	ADDQ       $32, SI;               \
	NEXT(packed);                     \
	JMP        done;                  \
alternate:                            \
	PREFETCHT0 AHEAD(SI);             \
	VMOVUPS    (SI), X0;              \
	VMOVUPS    32(SI), X1;            \
	VSHUFPS    $0xD8, 12(SI), X0, X0; \
	VSHUFPS    $0xD8, 44(SI), X1, X1; \
	CONVERT    X0, Y0;                \
	CONVERT    X1, Y1;                \
	USE;                              \
	ADDQ       $64, SI;               \
	NEXT(alternate);                  \
done:

// func loadSinglesAVX2(out *Lanes, values ecs.Column, n int)
TEXT ·loadSinglesAVX2(SB), NOSPLIT, $0-32
	MOVQ out+0(FP), DI
	MOVQ values_Base+8(FP), SI
	MOVQ values_Stride+16(FP), BX
	MOVQ n+24(FP), R8
	WIDEN(VCVTPS2PD, STORE_GROUP)
	VZEROUPPER
	RET

// func loadInt32sAVX2(out *Lanes, values ecs.Column, n int)
TEXT ·loadInt32sAVX2(SB), NOSPLIT, $0-32
	MOVQ out+0(FP), DI
	MOVQ values_Base+8(FP), SI
	MOVQ values_Stride+16(FP), BX
	MOVQ n+24(FP), R8
	WIDEN(VCVTDQ2PD, STORE_GROUP)
	VZEROUPPER
	RET

// Loads four 8-byte values into Y0, in the same way that STRIDED loads 4-byte values.
#define STRIDED_DOUBLES \
	PREFETCH_ROWS;                  \
	VMOVSD      (SI), X0;           \
	VMOVHPD     (SI)(BX*1), X0, X0; \
	VMOVSD      (SI)(BX*2), X1;     \
	VMOVHPD     (SI)(R13*1), X1, X1; \
	VINSERTF128 $1, X1, Y0, Y0;     \
	LEAQ        (SI)(BX*4), SI

// func loadDoublesAVX2(out *Lanes, values ecs.Column, n int)
TEXT ·loadDoublesAVX2(SB), NOSPLIT, $0-32
	MOVQ out+0(FP), DI
	MOVQ values_Base+8(FP), SI
	MOVQ values_Stride+16(FP), BX
	MOVQ n+24(FP), R8
	XORL AX, AX
	BEGIN_ROWS

loop:
	STRIDED_DOUBLES
	VMOVUPD Y0, LOW(DI)
	STRIDED_DOUBLES
	VMOVUPD Y0, HIGH(DI)
	NEXT(loop)
	VZEROUPPER
	RET

#define COMPUTE(loop, OP) \
loop:                         \
	VMOVUPD LOW(SI), Y0;      \
	VMOVUPD HIGH(SI), Y1;     \
	OP      LOW(BX), Y0, Y0;  \
	OP      HIGH(BX), Y1, Y1; \
	VMOVUPD Y0, LOW(DI);      \
	VMOVUPD Y1, HIGH(DI);     \
	NEXT(loop);               \
	VZEROUPPER;               \
	RET

// func computeAVX2(out, a, b *Lanes, op, n int)
TEXT ·computeAVX2(SB), NOSPLIT, $0-40
	MOVQ out+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), BX
	MOVQ op+24(FP), CX
	MOVQ n+32(FP), R8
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

// Compares a group, and leaves a 32-bit result for each lane in V, in the order 0 1 4 5 2 3 6 7.
#define COMPARE_GROUP(AT, PREDICATE, V) \
	VMOVUPD AT(SI), V;                       \
	VMOVUPD (AT+32)(SI), Y4;                 \
	VCMPPD  $PREDICATE, AT(BX), V, V;        \
	VCMPPD  $PREDICATE, (AT+32)(BX), Y4, Y4; \
	VSHUFPS $0x88, Y4, V, V

// Compares four groups, and packs them to a byte for each lane. Packing works within 128-bit halves,
// which leaves pairs of lanes to be interleaved.
#define COMPARE(loop, PREDICATE) \
loop:                                  \
	COMPARE_GROUP(0, PREDICATE, Y0);   \
	COMPARE_GROUP(64, PREDICATE, Y1);  \
	COMPARE_GROUP(128, PREDICATE, Y2); \
	COMPARE_GROUP(192, PREDICATE, Y3); \
	VPACKSSDW Y1, Y0, Y0;              \
	VPACKSSDW Y3, Y2, Y2;              \
	VPACKSSWB Y2, Y0, Y0;              \
	VPERMQ    $0xD8, Y0, Y0;           \
	VPSHUFB   Y5, Y0, Y0;              \
	VPMOVMSKB Y0, DX;                  \
	ANDL      DX, (DI);                \
	ADDQ      $256, SI;                \
	ADDQ      $256, BX;                \
	ADDQ      $4, DI;                  \
	SUBQ      $32, R8;                 \
	JG        loop;                    \
	VZEROUPPER;                        \
	RET

DATA interleavePairs<>+0(SB)/8, $0x0b0a030209080100
DATA interleavePairs<>+8(SB)/8, $0x0f0e07060d0c0504
GLOBL interleavePairs<>(SB), RODATA|NOPTR, $16

// func compareAVX2(a, b *Lanes, op, n int, lanes *LaneSet)
TEXT ·compareAVX2(SB), NOSPLIT, $0-40
	MOVQ           a+0(FP), SI
	MOVQ           b+8(FP), BX
	MOVQ           op+16(FP), CX
	MOVQ           n+24(FP), R8
	MOVQ           lanes+32(FP), DI
	VBROADCASTI128 interleavePairs<>(SB), Y5
	CMPQ           CX, $1
	JE             atMost
	CMPQ           CX, $2
	JE             equal
	JA             unequal
	COMPARE(less, 0x11)
	COMPARE(atMost, 0x12)
	COMPARE(equal, 0x00)
	COMPARE(unequal, 0x04)

// Reduces the eight lanes of Y and OTHER with OP, and leaves the result in the lowest lane of Y.
#define REDUCE(OP, Y, X, OTHER) \
	OP           OTHER, Y, Y; \
	VEXTRACTF128 $1, Y, X7;   \
	OP           X7, X, X;    \
	VPERMILPD    $1, X, X7;   \
	OP           X7, X, X

#define EXTREMES(FROM, LO, HI, BAD) \
	VMOVUPD FROM, Y0;   \
	VMINPD  Y0, LO, LO; \
	VMAXPD  Y0, HI, HI; \
	VSUBPD  Y0, Y0, Y0; \
	VORPD   Y0, BAD, BAD

// A lane minus itself is 0 if the lane is finite, and otherwise NaN.
//
// func extremesAVX2(l *Lanes, n int) (lo, hi float64, finite bool)
TEXT ·extremesAVX2(SB), NOSPLIT, $0-33
	MOVQ    l+0(FP), SI
	MOVQ    n+8(FP), R8
	VMOVUPD (SI), Y1
	VMOVUPD Y1, Y2
	VMOVUPD Y1, Y4
	VMOVUPD Y1, Y5
	VXORPD  Y3, Y3, Y3
	VXORPD  Y6, Y6, Y6
	XORL    AX, AX

loop:
	EXTREMES(LOW(SI), Y1, Y2, Y3)
	EXTREMES(HIGH(SI), Y4, Y5, Y6)
	NEXT(loop)
	REDUCE(VMINPD, Y1, X1, Y4)
	REDUCE(VMAXPD, Y2, X2, Y5)
	VORPD  Y6, Y3, Y3
	VMOVSD X1, lo+16(FP)
	VMOVSD X2, hi+24(FP)
	VPTEST Y3, Y3
	SETEQ  finite+32(FP)
	VZEROUPPER
	RET

#define BROADCAST(VALUE, X, Y) \
	MOVL         VALUE, AX; \
	VMOVQ        AX, X;     \
	VPBROADCASTD X, Y

// Adds half a group to SUM, and leaves its lanes' fixed-point positions in X, the lower half of Y.
#define LOCATE(FROM, SUM, Y, X) \
	VMOVUPD     FROM, Y;     \
	VADDPD      Y, SUM, SUM; \
	VSUBPD      Y8, Y, Y;    \
	VMULPD      Y9, Y, Y;    \
	VCVTTPD2DQY Y, X

// func spreadAVX2(l *Lanes, n int, lo, scale float64, most int32, out *[LaneCount]int32, unsure *LaneSet) (sum float64)
TEXT ·spreadAVX2(SB), NOSPLIT, $0-64
	MOVQ         l+0(FP), SI
	MOVQ         n+8(FP), R8
	MOVQ         out+40(FP), DI
	MOVQ         unsure+48(FP), BX
	VBROADCASTSD lo+16(FP), Y8
	VBROADCASTSD scale+24(FP), Y9
	BROADCAST(most+32(FP), X10, Y10)
	BROADCAST($(1<<(const_binShift-1)), X11, Y11)
	BROADCAST($2, X12, Y12)
	BROADCAST($((1<<const_binShift)-4), X13, Y13)
	VPXOR        Y14, Y14, Y14
	VXORPD       Y2, Y2, Y2
	VXORPD       Y3, Y3, Y3
	XORL         AX, AX

loop:
	LOCATE(LOW(SI), Y2, Y0, X0)
	LOCATE(HIGH(SI), Y3, Y1, X1)
	VINSERTI128 $1, X1, Y0, Y0
	VPMAXSD     Y11, Y0, Y0
	VPMINSD     Y10, Y0, Y0
	VPADDD      Y12, Y0, Y0
	VPAND       Y13, Y0, Y1
	VPCMPEQD    Y14, Y1, Y1
	VMOVMSKPS   Y1, DX
	MOVB        DX, (BX)
	INCQ        BX
	VPSRLD      $const_binShift, Y0, Y0
	VMOVDQU     Y0, (DI)(AX*4)
	NEXT(loop)
	REDUCE(VADDPD, Y2, X2, Y3)
	VMOVSD      X2, sum+56(FP)
	VZEROUPPER
	RET

// Gives each group of 8-byte values, from SI with the stride BX, to FIRST and SECOND: each gets half of it in Y0.
#define EACH_DOUBLE(FIRST, SECOND) \
	BEGIN_ROWS;           \
	XORL       AX, AX;    \
	CMPQ       BX, $8;    \
	JE         packed;    \
strided:                  \
	STRIDED_DOUBLES;      \
	FIRST;                \
	STRIDED_DOUBLES;      \
	SECOND;               \
	NEXT(strided);        \
	JMP        done;      \
packed:                   \
	PREFETCHT0 AHEAD(SI); \
	VMOVUPD    (SI), Y0;  \
	FIRST;                \
	VMOVUPD    32(SI), Y0; \
	SECOND;               \
	ADDQ       $64, SI;   \
	NEXT(packed);         \
done:

// Adds Y0 to ROUNDED, and the rounding errors to LOST; see Sum.Add.
#define TWO_SUM(ROUNDED, LOST) \
	VADDPD  Y0, ROUNDED, Y5; \
	VSUBPD  ROUNDED, Y5, Y6; \
	VSUBPD  Y6, Y5, Y7;      \
	VSUBPD  Y7, ROUNDED, Y7; \
	VSUBPD  Y6, Y0, Y0;      \
	VADDPD  Y0, Y7, Y7;      \
	VADDPD  Y7, LOST, LOST;  \
	VMOVAPD Y5, ROUNDED

#define TWO_SUM_LOW TWO_SUM(Y8, Y10)
#define TWO_SUM_HIGH TWO_SUM(Y9, Y11)

// func addFloatsAVX2(sums *LaneSums, values ecs.Column, n int)
TEXT ·addFloatsAVX2(SB), NOSPLIT, $0-32
	MOVQ    sums+0(FP), DI
	MOVQ    values_Base+8(FP), SI
	MOVQ    values_Stride+16(FP), BX
	MOVQ    n+24(FP), R8
	VMOVUPD LaneSums_rounded(DI), Y8
	VMOVUPD (LaneSums_rounded+32)(DI), Y9
	VMOVUPD LaneSums_lost(DI), Y10
	VMOVUPD (LaneSums_lost+32)(DI), Y11
	EACH_DOUBLE(TWO_SUM_LOW, TWO_SUM_HIGH)
	VMOVUPD Y8, LaneSums_rounded(DI)
	VMOVUPD Y9, (LaneSums_rounded+32)(DI)
	VMOVUPD Y10, LaneSums_lost(DI)
	VMOVUPD Y11, (LaneSums_lost+32)(DI)
	VZEROUPPER
	RET

// The flag in MXCSR that an operation sets if it rounds its result.
#define INEXACT 0x20

// Adds values of four bytes, and stores their sums only if no addition has rounded. It sets CX to that.
#define SUM_EXACTLY(CONVERT) \
	VSTMXCSR flags-4(SP);                   \
	ANDL     $~INEXACT, flags-4(SP);        \
	VLDMXCSR flags-4(SP);                   \
	VXORPD   Y2, Y2, Y2;                    \
	VXORPD   Y3, Y3, Y3;                    \
	WIDEN(CONVERT, ADD_GROUP);              \
	VSTMXCSR flags-4(SP);                   \
	TESTL    $INEXACT, flags-4(SP);         \
	SETEQ    CX;                            \
	JNE      rounded;                       \
	VMOVUPD  Y2, LaneSums_rounded(DI);      \
	VMOVUPD  Y3, (LaneSums_rounded+32)(DI); \
rounded:                                    \
	VZEROUPPER

// func sumSinglesAVX2(sums *LaneSums, values ecs.Column, n int) (exact bool)
TEXT ·sumSinglesAVX2(SB), NOSPLIT, $8-33
	MOVQ sums+0(FP), DI
	MOVQ values_Base+8(FP), SI
	MOVQ values_Stride+16(FP), BX
	MOVQ n+24(FP), R8
	SUM_EXACTLY(VCVTPS2PD)
	MOVB CX, exact+32(FP)
	RET

// func sumInt32sAVX2(sums *LaneSums, values ecs.Column, n int) (exact bool)
TEXT ·sumInt32sAVX2(SB), NOSPLIT, $8-33
	MOVQ sums+0(FP), DI
	MOVQ values_Base+8(FP), SI
	MOVQ values_Stride+16(FP), BX
	MOVQ n+24(FP), R8
	SUM_EXACTLY(VCVTDQ2PD)
	MOVB CX, exact+32(FP)
	RET

// Flips the bits Y4 of Y0. It then adds the whole values to Y2, which may wrap around, and their high halves to Y3.
#define ADD_HALVES \
	VPXOR  Y4, Y0, Y0;  \
	VPADDQ Y0, Y2, Y2;  \
	VPSRLQ $32, Y0, Y0; \
	VPADDQ Y0, Y3, Y3

// Sets R to the sum of the four integers in Y, whose lower half is X.
#define ADD_ACROSS(Y, X, R) \
	VEXTRACTI128 $1, Y, X0;    \
	VPADDQ       X0, X, X;     \
	VPSHUFD      $0x4E, X, X0; \
	VPADDQ       X0, X, X;     \
	VMOVQ        X, R

// func sumHalvesAVX2(values ecs.Column, flip uint64, n int) (lows, highs uint64)
TEXT ·sumHalvesAVX2(SB), NOSPLIT, $0-48
	MOVQ         values_Base+0(FP), SI
	MOVQ         values_Stride+8(FP), BX
	VPBROADCASTQ flip+16(FP), Y4
	MOVQ         n+24(FP), R8
	VPXOR        Y2, Y2, Y2
	VPXOR        Y3, Y3, Y3
	EACH_DOUBLE(ADD_HALVES, ADD_HALVES)
	ADD_ACROSS(Y2, X2, AX)
	ADD_ACROSS(Y3, X3, DX)
	MOVQ         DX, highs+40(FP)
	SHLQ         $32, DX
	SUBQ         DX, AX
	MOVQ         AX, lows+32(FP)
	VZEROUPPER
	RET
