module github.com/brine-cm/brine

go 1.26

require github.com/dlclark/regexp2/v2 v2.15.0
