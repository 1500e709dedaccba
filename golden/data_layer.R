# How R spells numbers, orders levels, and reads the bundled sets and an untidy file.
source("golden/harness.R")

set.seed(1)
x <- c(0, 1, -1, 1000, 1e4, 1e5, 123456, 1200000, 1e15, 2^53, 0.5, 1e-3, 1e-4, 0.00012, 1 / 3,
       0.1 + 0.2, 100000.1, 1e-300, 1e300, signif(rnorm(60) * 10^(-10:9), sample(15, 60, TRUE)))
golden("data/numbers", list(spelled = paste0("x", as.character(x))), given = list(x = x))

signs <- strsplit(" _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$\u00b0\u00b1\u2264\u20ac", "")[[1]]
accented <- strsplit("\u00e9\u00e8\u00ea\u00eb\u00c9\u00e5\u00e4\u00f1\u00f8\u00f6\u00e7\u00df\u00e6\u03b1\u0416", "")[[1]]
alphabet <- c(signs, accented, rep(c("a", "A", "e", "E", "o", "s", "z", "0", "1", "9"), 5))
words <- c(signs, accented, replicate(400, paste(sample(alphabet, sample(3, 1), TRUE), collapse = "")))
golden("data/collation", list(levels = levels(factor(words))), given = list(words = words))

sums <- function(name) colSums(dataset(name), na.rm = TRUE)
golden("data/bundled", list(gala = colSums(faraway::gala),
                            islands = rownames(faraway::gala),
                            globwarm = colSums(faraway::globwarm, na.rm = TRUE),
                            galton = sums("galton")))

text <- paste0('"";"y";"n";"g";"wet";"day"\n"p";-1,5e-3;7;"a;""b""";TRUE;2024-02-29\n',
               '"q";NA;100000;"B";NA;NA\n"r";2,25;7;NA;FALSE;1969-12-31\n')
read <- read.csv2(text = text, row.names = 1)
golden("data/file", list(labels = rownames(read), y = read$y, wet = as.numeric(read$wet),
                         day = as.numeric(as.Date(read$day)), g_levels = levels(factor(read$g)),
                         n_levels = paste0("n", levels(factor(read$n)))), given = list(text = text))
