package builtin_test

import (
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/jinja/builtin"
)

// What each function does is tested through the cases of package jinja.

func TestEveryFilterOfJinjaExists(t *testing.T) {
	const names = `abs attr batch capitalize center count d default dictsort e escape filesizeformat first float forceescape
		format groupby indent int items join last length list lower map max min pprint random reject rejectattr replace reverse
		round safe select selectattr slice sort string striptags sum title tojson trim truncate unique upper urlencode urlize
		wordcount wordwrap xmlattr`
	const impure = " map random reject rejectattr select selectattr "
	filters := builtin.Filters()
	for name := range strings.FieldsSeq(names) {
		if filter := filters[name]; filter == nil || filter.IsPure() == strings.Contains(impure, " "+name+" ") {
			t.Errorf("%s is missing, or wrongly marked", name)
		}
	}
}
