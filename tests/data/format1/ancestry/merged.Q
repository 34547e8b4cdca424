#imputiq-switch: each person's ancestry fractions, weighted by cM
#sample	North	South
admixed01	0.545754	0.454246
admixed02	0.730688	0.269312
admixed03	0.450413	0.549587
