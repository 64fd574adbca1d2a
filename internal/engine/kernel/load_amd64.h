// How far ahead to prefetch. The hardware's own prefetcher stops at every page.
#define AHEAD 2048

// Starts a loop over rows of any stride, from SI with the stride BX. It sets R13 to three strides, and
// R12 to the address to prefetch. For wide rows that address is 64 rows ahead, so that it falls in the
// same cache line as a value.
#define BEGIN_ROWS \
	MOVQ    BX, R12;     \
	SHLQ    $6, R12;     \
	MOVQ    $AHEAD, R13; \
	CMPQ    R12, R13;    \
	CMOVQLT R13, R12;    \
	ADDQ    SI, R12;     \
	LEAQ    (BX)(BX*2), R13

// Prefetches four rows. One cache line covers all four if the stride is at most 16 bytes. Leaving any
// line out can halve the speed.
#define PREFETCH_ROWS \
	PREFETCHT0 (R12);        \
	CMPQ       BX, $16;      \
	JLS        4(PC);        \
	PREFETCHT0 (R12)(BX*1);  \
	PREFETCHT0 (R12)(BX*2);  \
	PREFETCHT0 (R12)(R13*1); \
	LEAQ       (R12)(BX*4), R12

// Three ways to load the next eight 32-bit values from SI into V, and advance SI. Each leaves Y14
// changed. A kernel picks one by the stride, outside its loop.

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

// Any stride, after BEGIN_GATHER.
#define LOAD_GATHER(V) \
	PREFETCH_ROWS;                  \
	PREFETCH_ROWS;                  \
	VPCMPEQD   Y14, Y14, Y14;       \
	VPXOR      V, V, V;             \
	VPGATHERDD Y14, (SI)(Y15*1), V; \
	LEAQ       (SI)(BX*8), SI

// Also sets Y15 to the lanes' offsets: 0, BX, 2*BX, ...
#define BEGIN_GATHER \
	BEGIN_ROWS;                           \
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
