package export

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// reservedWords cannot name a column without quotes in DuckDB or in Spark. Other keywords, such as position, can.
var reservedWords = strings.Fields(`
	all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case cast check
	collate collation column concurrently constraint create cross default deferrable desc describe distinct do else
	end except false fetch for foreign freeze from full glob group having ilike in initially inner intersect into
	is isnull join lambda lateral leading left like limit natural not notnull null offset on only or order outer
	overlaps pivot pivot_longer pivot_wider placing positional primary qualify references returning right select
	semi show similar some summarize symmetric table tablesample then to trailing true union unique unpack unpivot
	using variadic verbose when where window with`)

// operatorWords spells out an expression's operators, so that x < 0 and x > 0 get different names.
var operatorWords = strings.NewReplacer(
	"<<", " shl ", "<=", " le ", ">=", " ge ", "==", " eq ", "!=", " ne ", "&&", " and ", "||", " or ",
	"<", " lt ", ">", " gt ", "!", " not ", "&", " and ", "|", " or ",
	"+", " plus ", "-", " minus ", "*", " times ", "/", " over ", "%", " mod ",
)

// columnName turns a title, such as a path, into a name that needs no quotes in SQL, and adds it to taken. The name
// is unique even when case is ignored.
func columnName(title string, taken map[string]bool) string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	base := strings.Join(strings.FieldsFunc(title, isSeparator), "_")
	if first, _ := utf8.DecodeRuneInString(base); unicode.IsDigit(first) {
		base = "_" + base
	}
	name := base
	if slices.Contains(reservedWords, strings.ToLower(name)) {
		name += "_"
	}
	for n := 2; name == "" || taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprint(base, "_", n)
	}
	taken[strings.ToLower(name)] = true
	return name
}
