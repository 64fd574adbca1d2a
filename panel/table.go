package panel

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strconv"

	"github.com/massdebug/massdebug/debugcore"
)

func tableParams() []string {
	return tickParams("where", "column", "sort", "descending", "offset", "limit")
}

func selectTable(r *request) (object, error) { return r.table(defaultMatches) }

func (r *request) table(defaultLimit int) (object, error) {
	q := debugcore.Query{
		Where:   r.Form.Get("where"),
		Columns: r.Form["column"],
		SortBy:  r.Form.Get("sort"),
		Limit:   defaultLimit,
	}
	err := parseQuery([]queryKey{
		{"descending", parseInto(&q.Descending, parseBool)},
		{"offset", parseInto(&q.Offset, parseCount)},
		{"limit", parseInto(&q.Limit, func(text string) (int, error) { return parseInt(text, 0, maxMatches) })},
	}, r.Form)
	if err != nil {
		return nil, err
	}
	return r.ask(func(d *debugcore.Debugger) (object, error) {
		table, err := d.Select(q)
		return object{"table": table}, err
	})
}

// selectCSV sends a table as CSV, by default with the most rows allowed. There may be more matches
// than rows, so an HTTP header gives their count.
func selectCSV(r *request) (object, error) {
	answer, err := r.table(maxMatches)
	if err != nil {
		return nil, err
	}
	table := answer["table"].(debugcore.Table)
	records := csvRecords(table, answer["tick"].(string))
	var body bytes.Buffer
	if err := csv.NewWriter(&body).WriteAll(records); err != nil {
		return nil, err
	}
	r.writer.Header().Set("Massdebug-Matched", strconv.Itoa(table.Matched))
	return nil, r.send("text/csv; charset=utf-8", body.Bytes())
}

func csvRecords(table debugcore.Table, tick string) [][]string {
	if table.OfWorld {
		names := []string{"tick"}
		texts := []string{tick}
		for _, value := range table.Values {
			names = append(names, value.Name)
			texts = append(texts, value.Text)
		}
		return [][]string{names, texts}
	}
	header := slices.Concat([]string{"tick", "uid", "index", "generation", "pooled"}, table.Columns)
	records := [][]string{header}
	for _, match := range table.Rows {
		e := match.Entity
		record := []string{
			tick,
			e.UID.String(),
			strconv.FormatUint(uint64(e.Index), 10),
			strconv.FormatUint(uint64(e.Generation), 10),
			strconv.FormatBool(match.Pooled),
		}
		for _, value := range match.Values {
			record = append(record, value.Text)
		}
		records = append(records, record)
	}
	return records
}
