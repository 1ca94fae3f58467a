# A program has its own thread-locals' offsets as constants, also where two ADRPs share one load.
. "$(dirname "$0")/../common.sh"

for name in near far; do
    compile $name.s <<EOF
.globl read_$name
.type read_$name, %function
read_$name:
    mrs x5, tpidr_el0
    adrp x1, :gottprel:$name
    b 1f
    adrp x1, :gottprel:$name
1:  ldr x1, [x1, :gottprel_lo12:$name]
    adrp x2, :gottprel:$name
    ldr x3, [x2, :gottprel_lo12:$name]
    ldr w0, [x5, x1]; ldr w3, [x5, x3]; add w0, w0, w3
    ret
.size read_$name, . - read_$name
EOF
done
compile main.c <<'EOF'
__thread int near = 1, far;
int read_near(void), read_far(void);
int main(void) { far = 20; return read_near() + read_far(); }
EOF
compile gap.c <<<'__thread char gap[70000] = {1};'
for mode in -static -pie; do
    cc_link $mode -o prog main.o gap.o near.o far.o
    expect_status 42 run ./prog
    expect_no_match 'ldr\sx|adrp' disassemble prog read_near
done
