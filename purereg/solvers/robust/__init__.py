"""What irls.py and fast_lts.py leave to others, and the estimators that are built from them.

psi                     the ψ functions
precondition            from the caller's X and y to data on which refits are cheap and safe
wild_rows               what to do about a fill value such as 1e20
batch, gram             weighted refits, many at once
estimates, exact_fit    the results, in the caller's units
starts, candidates      where a search begins, and its record of each candidate
subsamples, effort      what it does when the rows or the coefficients are many
exchange                its last stage
draws                   IRLS for the many data sets of a bootstrap
s_estimate              S- and MM-estimates
mass_lts                the search of MASS::ltsreg
"""
