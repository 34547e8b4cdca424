rs1 0.98
rs2 NaN
