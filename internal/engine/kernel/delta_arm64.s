//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "load_arm64.h"

// A vector holds half a group, so both routines take a mask as two nibbles.
//
// R1 the next of the words, R7 the shuffles, R8 their wordBytes

// Sets DIFFERENCE to its XOR with NOW, and the lanes of CHANGED to all ones where that is not zero.
#define COMPARE(NOW, DIFFERENCE, CHANGED) \
	VEOR   NOW.B16, DIFFERENCE.B16, DIFFERENCE.B16; \
	VCMTST DIFFERENCE.S4, DIFFERENCE.S4, CHANGED.S4

// Appends the lanes of V that a nibble of R6 names. What it stores after them is overwritten or ignored.
#define APPEND(NIBBLE, V) \
	UBFX  $(4*NIBBLE), R6, $4, R9;   \
	ADD   R9<<4, R7, R10;            \
	FMOVQ (R10), F16;                \
	MOVBU (R8)(R9), R9;              \
	VTBL  V16.B16, [V.B16], V16.B16; \
	FMOVQ F16, (R1);                 \
	ADD   R9, R1

// This compares four groups at a time, with one move to a general register and one branch. If none of them has
// changed, it stores only their masks, so that their cache lines stay clean.
//
// func packNEON(masks []byte, words, before, now *byte, shuffles *byteShuffles) int
TEXT ·packNEON(SB), NOSPLIT, $0-64
	MOVD masks_base+0(FP), R0
	MOVD masks_len+8(FP), R4
	MOVD words+24(FP), R1
	MOVD before+32(FP), R2
	MOVD now+40(FP), R3
	MOVD shuffles+48(FP), R7
	ADD  $byteShuffles_wordBytes, R7, R8
	BIT_WEIGHTS(V31)

batch:
	VLD1.P 64(R3), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P 64(R3), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1.P 64(R2), [V8.S4, V9.S4, V10.S4, V11.S4]
	VLD1.P 64(R2), [V12.S4, V13.S4, V14.S4, V15.S4]
	COMPARE(V0, V8, V16)
	COMPARE(V1, V9, V17)
	COMPARE(V2, V10, V18)
	COMPARE(V3, V11, V19)
	COMPARE(V4, V12, V20)
	COMPARE(V5, V13, V21)
	COMPARE(V6, V14, V22)
	COMPARE(V7, V15, V23)
	NARROW(V16, V17, V18, V19, V16)
	NARROW(V20, V21, V22, V23, V20)
	VAND   V31.B16, V16.B16, V16.B16
	VAND   V31.B16, V20.B16, V20.B16
	VADDP  V20.B16, V16.B16, V16.B16
	VADDP  V16.B16, V16.B16, V16.B16
	VADDP  V16.B16, V16.B16, V16.B16
	FMOVS  F16, R6
	MOVW.P R6, 4(R0)
	CBZW   R6, next

	FSTPQ (F0, F1), -128(R2)
	FSTPQ (F2, F3), -96(R2)
	FSTPQ (F4, F5), -64(R2)
	FSTPQ (F6, F7), -32(R2)
	APPEND(0, V8)
	APPEND(1, V9)
	APPEND(2, V10)
	APPEND(3, V11)
	APPEND(4, V12)
	APPEND(5, V13)
	APPEND(6, V14)
	APPEND(7, V15)

next:
	SUB  $const_packBatch, R4
	CBNZ R4, batch

	MOVD words+24(FP), R2
	SUB  R2, R1
	MOVD R1, ret+56(FP)
	RET

// Takes the words that a nibble of R12 names, and applies them to V.
#define APPLY(NIBBLE, V) \
	UBFX  $(4*NIBBLE), R12, $4, R9; \
	ADD   R9<<4, R7, R10;           \
	FMOVQ (R10), F2;                \
	FMOVQ (R1), F3;                 \
	MOVBU (R8)(R9), R9;             \
	ADD   R9, R1;                   \
	VTBL  V2.B16, [V3.B16], V3.B16; \
	VEOR  V3.B16, V.B16, V.B16

// This takes 8 masks at a time, and visits those that are not zero. It stops when fewer than 8 masks are left, or
// when loading eight words would read past the end of words.
//
// func unpackNEON(dst *byte, masks, words []byte, shuffles *byteShuffles) (done, used int)
TEXT ·unpackNEON(SB), NOSPLIT, $0-80
	MOVD dst+0(FP), R0
	MOVD masks_base+8(FP), R2
	MOVD masks_len+16(FP), R3
	AND  $~7, R3
	MOVD words_base+32(FP), R1
	MOVD words_len+40(FP), R4
	ADD  R1, R4
	SUB  $const_GroupBytes, R4           // the last address from which eight words can be loaded
	MOVD shuffles+56(FP), R7
	ADD  $byteShuffles_wordBytes, R7, R8
	MOVD $0, R5                          // masks done
	MOVD $0xff, R14

batch:
	MOVD (R2)(R5), R6
	CBZ  R6, next

group:
	RBIT  R6, R11
	CLZ   R11, R11
	AND   $~7, R11           // the position in R6 of the first mask that is not zero
	ADD   R11>>3, R5, R13
	CMP   R4, R1
	BHI   short
	LSR   R11, R6, R12
	LSL   R11, R14, R11
	BIC   R11, R6
	ADD   R13<<5, R0, R13
	FLDPQ (R13), (F0, F1)
	APPLY(0, V0)
	APPLY(1, V1)
	FSTPQ (F0, F1), (R13)
	CBNZ  R6, group

next:
	ADD  $8, R5
	CMP  R3, R5
	BLT  batch
	MOVD R5, R13

short:
	MOVD R13, done+64(FP)
	MOVD words_base+32(FP), R2
	SUB  R2, R1
	MOVD R1, used+72(FP)
	RET
