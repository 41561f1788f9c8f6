// What the arbiter promises, and what it needs of its clients.
`ifdef FORMAL
  exclusive: assert property ((grant & (grant - 1'b1)) == 0);
  busy:      assert property (@(posedge clk) disable iff (rst) |request |=> |grant);

  for (genvar i = 0; i < CLIENTS; i++) begin : client
    patient: assume property (@(posedge clk) request[i] && !grant[i] |=> request[i] || grant[i]);
    asked:   assert property (@(posedge clk) !request[i] |=> !grant[i]);
    served:  assert property (@(posedge clk) disable iff (rst) request[i] |-> s_eventually grant[i]);
    granted: cover property (grant[i]);
  end
`endif
