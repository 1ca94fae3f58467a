# The commands and messages of the page on TAME programs are those of ldlite-xmle.
. "$(dirname "$0")/../xmle/xmlo.bash"
. "$TEST_FOLDER/snippets.bash"

PATH=$BUILD/tools:$PATH
rate='type=rate dtype=float'
printf '%s\n' 'sym out type=retmap' "sym fee $rate" 'use out fee' 'code out out;' 'code fee fee;' | package suppliers/bike
run_snippet xmle
expect_match 'fee;' cat bike.xmle
expect_match '>fee<' cat bike.dot.svg

printf '%s\n' 'sym out type=retmap' 'sym fee src=top' 'use out fee' 'code out out;' | package main
printf '%s\n' "sym fee $rate virtual=true isoverride=true" 'sym fee src=middle' 'code fee top;' | package top
printf '%s\n' "sym fee $rate virtual=true isoverride=true" 'sym fee src=base' 'code fee middle;' | package middle
printf '%s\n' "sym fee $rate virtual=true" 'code fee base;' | package base
expect_status 0 ldlite-xmle -o out.xmle main.xmlo
expect_output "$(snippet stacked-overrides)" cat stderr.txt

package main <<END
sym out type=retmap
sym other $rate
sym f type=func dim=0 dtype=float
sym a $rate
use out a
use other a
use a f
use f a
code out out;
code a a;
code f f;
END
expect_status 1 ldlite-xmle -o out.xmle main.xmlo
expect_output "$(snippet xmle-cycle)" cat stdout.txt
