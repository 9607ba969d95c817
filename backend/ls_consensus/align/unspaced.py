"""Scripts that are written without spaces, and so are cut into characters."""

# A class for the `regex` module. The Japanese long-vowel mark belongs to no script.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
