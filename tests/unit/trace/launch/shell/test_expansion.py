"""The words that a program is given must be those that bash gives it."""

# ruff: noqa: E501 (a script reads best on one line)

import shutil
import subprocess

import launches
import pytest

RECORD = "python() { shift; printf '%s\\037' \"$@\" END; }\n"
SNIPPETS = [
    'A="a  b"; python train.py $A "$A" x${A}y \'$A\' \\$A a\\ b ""',
    "A=1 B=2\npython train.py $A $B",
    'E=; python train.py $E "$E" ${E:-d} "${E-d}" ${U-u} ${U:+p} ${E:=z} $E',
    "P=a/b/c.tar.gz; python train.py ${P#*/} ${P##*/} ${P%.*} ${P%%.*} ${P/b/x} ${P//\\//-}",
    "P=abcdef; python train.py ${#P} ${P:2} ${P:1:3} ${P: -2} ${P^^} ${P/#a/x} ${P/%f/y}",
    'A=(1 "2 3" 4); A+=(5); python train.py "${A[@]}" ${#A[@]} ${A[1]} "${A[*]}" ${A[-1]} ${!A[@]}',
    'A=(a b c d); i=1; python train.py "${A[@]:1:2}" ${A[i+1]} ${A[$i]} $A',
    'declare -A M=([x]=1 [y]=2); M[z]=3; k=y; python train.py ${M[x]} ${M[$k]} "${M[z]}" ${#M[@]}',
    "N=7; python train.py $((N/2)) $((-N/2)) $((N%4)) $((2**3+1)) $((N>3?1:2)) $[N*2] $((10#08))",
    "i=0; ((i++)); ((i+=4)); let i=i*2 j=i-1; : $((k=3, k<<2)); python train.py $i $j $k $((--i))",
    "python train.py $((1&&0)) $((1||0)) $((!5)) $((~5)) $((0x10)) $(( (1+2)*3 )) $((7-2-1))",
    "python train.py {a,b}{1,2} x{1..3} {5..1..2} {a} a{b,{c,d}}",
    "python train.py $(seq 3) $(seq 0 2 5) $(seq -s, 0 3) $(expr 8 / 2 + 1) `echo a b`",
    "G=0,1,2; python train.py $(echo $G | tr ',' '\\n' | wc -l) $(echo $G | awk -F, '{print NF}')",
    'G=0,1,2; IFS=, read -ra L <<< "$G"; M=(${G//,/ }); python train.py ${#L[@]} ${#M[@]} ${L[2]}',
    "python train.py $(echo a:b:c | cut -d: -f2) $(basename x/y.py .py) $(dirname x/y/z)",
    "python train.py $(printf '%s-%s\\n' a b c d) \"$(printf 'x')\" $(echo -n 3 | head -n 1)",
    'f() { local x=$1; shift; python train.py $x $# "$@"; }; x=0; f a "b c" d; python train.py $x',
    "f() { echo $(($1 * 2)); return 0; echo no; }; python train.py $(f $(f 3))",
    "x=1; (x=2); x=3 true; echo | x=4; { x=$x$x; }; python train.py $x",
    "s=; for i in 1 2 3 4; do [ $i = 2 ] && continue; [ $i = 4 ] && break; s=$s$i; done; python train.py $s",
    "n=0; for ((i=0; i<5; i+=2)); do n=$((n+i)); done; until [ $n -gt 7 ]; do let n++; done; python train.py $n",
    "n=0; for a in 1 2; do for b in 1 2; do ((n++)); continue 2; done; done; python train.py $n",
    "m=big; case $m in s*|t) w=1;; b?g) w=2;; *) w=3;; esac; python train.py $w",
    "a=3; if [[ $a -gt 5 ]]; then w=1; elif [[ $a == 3* && ! -z $a ]]; then w=2; else w=3; fi; python train.py $w",
    'a=x; [ "$a" != x -o 1 -le 2 ] && w=1 || w=2; test -n "" && v=1 || v=2; python train.py $w $v',
    "! false && w=1; false | true && v=2; true || u=1; python train.py $w $v ${u:-none}",
    'set -- --n 4 -v x; while [ $# -gt 0 ]; do case $1 in --n) N=$2; shift 2;; *) R="$1"; shift;; esac; done; python train.py $N $R',
    'set -- -n 4 -v rest; while getopts "n:v" o; do case $o in n) N=$OPTARG;; v) V=1;; esac; done; shift $((OPTIND-1)); python train.py $N $V "$@"',
    "C=\"python train.py --a 'b c'\"; eval $C; D='python train.py d'; $D",
    'N=3; read -r C <<EOF\npython train.py $N\nEOF\n$C; T=$(cat <<"EOF"\n$N (x\nEOF\n); python train.py "$T"',
    "python train.py a \\\n  b 2>&1 \\\n  c # d\n",
    "v=N; N=5; unset Z; python train.py ${!v} ${Z:-z} \"$(echo \"a  $(echo b)\")\" $'x\\ty' é$N",
    "s=; while read a b; do s=$s$b; done < <(printf '1 x\\n2 y\\n'); python train.py $s",
    "A=x; A+=y; export B=$A C; C=3; python train.py $A $B $C --k=v key=[1,2] a=b=c",
]  # fmt: skip


@pytest.mark.skipif(shutil.which("bash") is None, reason="needs bash")
@pytest.mark.parametrize("snippet", SNIPPETS)
def test_arguments(snippet, tmp_path):
    line = [shutil.which("bash"), "-c", RECORD + snippet]
    env = {"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8"}
    real = subprocess.run(line, capture_output=True, text=True, cwd=tmp_path, env=env, timeout=20)
    if real.stderr:
        pytest.skip(f"this bash is too old: {real.stderr}")
    traced = [word for start in launches.starts(snippet) for word in (*start.args, "END")]
    assert traced == real.stdout.split("\x1f")[:-1]
