// A person in a scene, who takes each apple after 0.3 s. It prints what it was shown and did.
using System;
using System.Threading;
using UnityEngine;

static class Scene
{
    static void Main()
    {
        var bridge = new HriAifBridge { senderName = "anna" };
        var seat = new HriAifSeat();
        var ahead = new Vector3(0, 0, 1);
        Vector3 gaze = ahead;
        double drawn = 0;
        bool isApple = false;
        seat.ViewChanged += view =>
        {
            Console.WriteLine(view.screen + " " + view.text);
            gaze = HriAifSeat.ToUnity(view.direction) ?? ahead;
            if (view.screen == "instructions") seat.Reply();
            if (view.screen == "question") seat.Reply(view.options[1]);
        };
        seat.ObjectAppeared += view => { isApple = view.object_id == "apple"; drawn = 0; };
        seat.ObjectGone += () => isApple = false;
        seat.PartnerMoved += (eyes, hand) => { if (eyes != null && hand != null) Console.WriteLine("partner"); };
        MonoBehaviour.CallAll("OnEnable");
        for (var noise = new Random(0); ; Thread.Sleep(15))
        {
            bridge.SendGaze(new Vector3(gaze.x + (float)noise.NextDouble() / 1000, gaze.y, gaze.z));
            MonoBehaviour.CallAll("Update");
            double now = LSL.LSL.local_clock();
            if (drawn == 0) drawn = now;
            if (!isApple || now - drawn < 0.3) continue;
            seat.Touch();
            Console.WriteLine("touched " + (now - drawn));
        }
    }
}
