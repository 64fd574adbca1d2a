package panel

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strconv"

	"github.com/massdebug/massdebug/debugcore"
)

func tableParams() []string {
	return atTick("where", "column", "sort", "descending", "offset", "limit")
}

func selectTable(r *request) (object, error) { return r.table(defaultMatches) }

func (r *request) table(defaultLimit int) (object, error) {
	q := debugcore.Query{Where: r.Form.Get("where"), Columns: r.Form["column"], SortBy: r.Form.Get("sort"), Limit: defaultLimit}
	err := apply([]viewKey{
		{"descending", into(&q.Descending, parseSwitch)},
		{"offset", into(&q.Offset, parseCount)},
		{"limit", into(&q.Limit, func(text string) (int, error) { return parseWhole(text, 0, maxMatches) })},
	}, r.Form)
	if err != nil {
		return nil, err
	}
	return r.ask(func(d *debugcore.Debugger) (object, error) {
		table, err := d.Select(q)
		return object{"table": table}, err
	})
}

// selectCSV gives as many rows as may be listed. A header counts the matches, since they may be more.
func selectCSV(r *request) (object, error) {
	answer, err := r.table(maxMatches)
	if err != nil {
		return nil, err
	}
	table := answer["table"].(debugcore.Table)
	var body bytes.Buffer
	if err := csv.NewWriter(&body).WriteAll(csvRecords(table, answer["tick"].(string))); err != nil {
		return nil, err
	}
	r.writer.Header().Set("Massdebug-Matched", strconv.Itoa(table.Matched))
	return nil, r.send("text/csv; charset=utf-8", body.Bytes())
}

func csvRecords(table debugcore.Table, tick string) [][]string {
	if table.OfWorld {
		names, texts := []string{"tick"}, []string{tick}
		for _, value := range table.Values {
			names, texts = append(names, value.Name), append(texts, value.Text)
		}
		return [][]string{names, texts}
	}
	records := [][]string{slices.Concat([]string{"tick", "uid", "index", "generation", "pooled"}, table.Columns)}
	for _, match := range table.Rows {
		e := match.Entity
		record := []string{
			tick, e.UID.String(), strconv.FormatUint(uint64(e.Index), 10), strconv.FormatUint(uint64(e.Generation), 10),
			strconv.FormatBool(match.Pooled),
		}
		for _, value := range match.Values {
			record = append(record, value.Text)
		}
		records = append(records, record)
	}
	return records
}
