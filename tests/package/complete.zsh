# zsh -f complete.zsh FOLDER LINE...: types "vitrine LINE" and a tab into a real shell, and prints what each became.
zmodload zsh/zpty
zpty shell TERM=dumb timeout --foreground 60 zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; bindkey -e
report() { print -r -- \$'\\n'\"RESULT\"\":\$BUFFER:END\"; BUFFER= }; zle -N report; bindkey '^B' report; echo READY''NOW"
zpty -r shell text '*READYNOW*' || exit 1
for line in ${@:2}; do
    zpty -w -n shell "vitrine $line"$'\t\C-b'
    zpty -r shell text '*RESULT:*:END*' || exit 1
    print -r -- ${${text##*RESULT:}%%:END*}
done
zpty -d shell
