// Three ways to load the next eight 32-bit values from SI into V, and advance SI. Each leaves Y14
// changed. A kernel picks one by the stride, outside its loop.

// How far ahead to prefetch. The hardware's own prefetcher stops at every page.
#define AHEAD 2048

// Stride 4.
#define LOAD_PACKED(V) \
	VMOVDQU (SI), V; \
	ADDQ    $32, SI

// Stride 8. The second load starts 4 bytes early, so that it ends with the last value.
#define LOAD_ALTERNATE(V) \
	PREFETCHT0 AHEAD(SI);          \
	VMOVDQU    (SI), V;            \
	VSHUFPS    $0xD8, 28(SI), V, V; \
	VPERMQ     $0xD8, V, V;        \
	ADDQ       $64, SI

// Any stride, in BX, with the lanes' offsets in Y15.
#define LOAD_GATHER(V) \
	PREFETCHT0 AHEAD(SI);           \
	PREFETCHT0 (AHEAD+64)(SI);      \
	VPCMPEQD   Y14, Y14, Y14;       \
	VPXOR      V, V, V;             \
	VPGATHERDD Y14, (SI)(Y15*1), V; \
	LEAQ       (SI)(BX*8), SI

// Sets Y15 to 0, BX, 2*BX, ...
#define LANE_OFFSETS \
	MOVQ         $0x0706050403020100, AX; \
	VMOVQ        AX, X14;                 \
	VPMOVZXBD    X14, Y14;                \
	VMOVQ        BX, X15;                 \
	VPBROADCASTD X15, Y15;                \
	VPMULLD      Y14, Y15, Y15

// Sets Y, whose lower half is X, to eight 32-bit lanes from the eight bytes of a constant.
#define LANES(BYTES, X, Y) \
	MOVQ      $BYTES, AX; \
	VMOVQ     AX, X;      \
	VPMOVZXBD X, Y
