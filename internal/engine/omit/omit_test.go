package omit

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAListHoldsEachOmissionOnce(t *testing.T) {
	var list List
	require.Empty(t, list.String())
	list.Addf(Locked, "%s is behind a lock", "Bank.Accounts")
	list.Addf(Private, "Image has private fields")
	list.Addf(Locked, "Bank.Accounts is behind a lock")
	require.Equal(t, "Bank.Accounts is behind a lock; Image has private fields", list.String())
	require.True(t, list.Has(Private))
	require.False(t, list.Has(Closed))
}

func TestOnlyWhatTheUserLeftOutKeepsAPass(t *testing.T) {
	chosen := List{{Closed, "a"}, {NotRecorded, "b"}}
	require.Equal(t, Pass, List(nil).Verdict(false))
	require.Equal(t, Pass, chosen.Verdict(false))
	require.Equal(t, Unknown, append(chosen, Omission{Locked, "c"}).Verdict(false))
	require.Equal(t, Fail, List{{Locked, "c"}}.Verdict(true))
}
